package azure

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/guest"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
)

var untouched = newCloud().inventory()

func TestUpBuildsTheTopologyAndDownRemovesIt(t *testing.T) {
	g := NewWithT(t)
	f := newFixture(t)
	var plan strings.Builder
	g.Expect(ledger.Describe(&plan, f.platform().Steps())).To(Succeed())
	g.Expect(f.calls).To(BeEmpty())
	g.Expect(f.up(t.Context())).To(Succeed())

	f.wantResource(t, "Network/networkSecurityGroups", securityGroupName, `"sourceAddressPrefix":"203.0.113.7/32"`, `"destinationPortRange":"22"`, `!},{`)
	f.wantResource(t, "Network/routeTables", routeTableName, `"addressPrefix":"10.77.8.0/24"`, `"nextHopIpAddress":"10.77.0.10"`, "VirtualAppliance")
	f.wantResource(t, "Network/networkInterfaces", "linux", `"enableIPForwarding":true`, "10.77.0.10", "/subnets/linux", "publicIPAddresses/ssh")
	f.wantResource(t, "Network/networkInterfaces", "windows-2", "10.77.1.22", "/subnets/windows", "!publicIPAddress")
	f.wantResource(t, "Compute/virtualMachines", "linux", `"disablePasswordAuthentication":true`, `"customData"`, `"location":"westus2"`)
	f.wantResource(t, "Compute/virtualMachines", "windows-2", `"offer":"windowsserver2022"`, `"computerName":"windows-2"`, "!secureBootEnabled")
	var network armnetwork.VirtualNetwork
	g.Expect(json.Unmarshal([]byte(f.resources[resourceID("demo", "Microsoft.Network/virtualNetworks", networkName)]), &network)).To(Succeed())
	for _, subnet := range network.Properties.Subnets {
		s := subnet.Properties
		NewWithT(t).Expect(s.NatGateway).NotTo(BeNil())
		NewWithT(t).Expect(s.NetworkSecurityGroup).NotTo(BeNil())
		NewWithT(t).Expect(s.RouteTable != nil).To(Equal(*subnet.Name == "windows"), "only the Windows subnet has routes")
	}

	made := slices.DeleteFunc(f.within(f.platform().groupID()), func(id string) bool { return strings.Contains(id, "/runCommands/") })
	g.Expect(strings.Count(plan.String(), "+ ")).To(Equal(len(made) + 1))
	tags := fmt.Sprintf(`"tags":{%q:"2026-01-01T08:00:00Z",%q:%q,%q:"ci"}`, expiresTag, idTag, f.book.ID(), ownerTag)
	for _, id := range made {
		g.Expect(!strings.Contains(f.resources[id], tags) && !strings.Contains(id, "/disks/")).To(BeFalse(), "%s lacks %s", id, tags)
	}
	machines, err := f.platform().Connect(t.Context())
	g.Expect(err).To(Succeed())
	password, err := guest.WindowsPassword(f.book)
	g.Expect(err).To(Succeed())
	g.Expect(machines.Linux.Address).To(Equal("198.51.100.4"))
	g.Expect(f.restarts["windows-2"]).To(Equal(1))
	g.Expect(plan.String() + f.progress.String()).NotTo(ContainSubstring(password))

	g.Expect(f.down(t.Context())).To(Succeed())
	f.wantInventory(t, untouched)
}

func TestASecondUpRenewsTheExpiryAndFollowsTheCaller(t *testing.T) {
	g := NewWithT(t)
	f := newFixture(t)
	f.cfg.CNI.Name = config.Antrea
	g.Expect(f.create(t.Context())).To(Succeed())
	f.wantResource(t, "Compute/virtualMachines", "windows-1", `"secureBootEnabled":false`)
	first := f.inventory()
	f.groups["demo"]["cost-centre"] = new("42")
	f.clock, f.usedCores, f.cfg.Azure.AllowSSHFrom = f.clock.Add(time.Hour), 20, netip.MustParsePrefix("198.51.100.0/28")
	g.Expect(f.create(t.Context())).To(Succeed())
	f.wantInventory(t, first)
	f.wantResource(t, "Network/networkSecurityGroups", securityGroupName, "198.51.100.0/28", "!203.0.113.7")
	tags := f.groups["demo"]
	g.Expect(*tags[expiresTag]).To(Equal("2026-01-01T09:00:00Z"))
	g.Expect(value(tags["cost-centre"])).To(Equal("42"))
}

// Each call of a whole life cycle fails in turn, in two ways: Azure refuses it and up is run again,
// or Azure acts on it, the reply is lost, and down is run at once.
func TestAFailureAtEachCallLeaksNothing(t *testing.T) {
	g := NewWithT(t)
	newSmallFixture := func(t *testing.T) *fixture {
		f := newFixture(t)
		f.cfg.Windows.Workers = 1
		return f
	}
	clean := newSmallFixture(t)
	g.Expect(clean.up(t.Context())).To(Succeed())
	whole := len(clean.inventory())
	g.Expect(clean.down(t.Context())).To(Succeed())
	g.Expect(len(clean.calls)).To(BeNumerically(">=", 50))

	for _, failing := range clean.calls {
		for _, scenario := range []struct{ acts, resumes bool }{{false, true}, {true, false}} {
			t.Run(fmt.Sprintf("%s %+v", strings.ReplaceAll(failing, "/", " "), scenario), func(t *testing.T) {
				t.Parallel()
				g := NewWithT(t)
				f, injected := newSmallFixture(t), false
				f.intercept = func(call string, request *http.Request, forward func() (*http.Response, error)) (*http.Response, error) {
					g.Expect(request.Method == http.MethodPut && !f.isRecorded(request.URL.Path)).To(BeFalse(), "%s came before its resource was recorded", call)
					if call != failing {
						return forward()
					}
					if injected = true; scenario.acts {
						if response, err := forward(); err == nil {
							response.Body.Close()
						}
					}
					return refusal(request, http.StatusBadRequest, "Injected", "by the test"), nil
				}
				err := f.up(t.Context())
				if err != nil && scenario.resumes {
					g.Expect(err).To(MatchError(ContainSubstring("Injected: by the test")))
					err = f.up(t.Context())
					g.Expect(err).To(Succeed())
				}
				if err == nil {
					NewWithT(t).Expect(f.inventory()).To(HaveLen(whole))
				}
				if err := f.down(t.Context()); err != nil {
					g.Expect(err).To(MatchError(ContainSubstring("Injected: by the test")))
					g.Expect(f.down(t.Context())).To(Succeed())
				}
				f.wantInventory(t, untouched)
				NewWithT(t).Expect(injected).To(BeTrue())
				NewWithT(t).Expect(f.book.Resources()).To(BeEmpty())
			})
		}
	}
}

// isRecorded tells whether the ledger has the resource with this id, or for a Run Command, its VM.
func (f *fixture) isRecorded(id string) bool {
	parts := strings.Split(id, "/")
	const typeAt = 7
	if len(parts) <= typeAt {
		return f.book.Has(ledger.Resource{Kind: kindGroup, Name: strings.Replace(id, "resourcegroups", "resourceGroups", 1)})
	}
	kinds := map[string]string{
		"virtualMachines": "virtual machine", "networkInterfaces": "network interface", "virtualNetworks": "virtual network", "routeTables": "route table",
		"natGateways": "NAT gateway", "publicIPAddresses": "public IP address", "networkSecurityGroups": "network security group",
	}
	return f.book.Has(ledger.Resource{Kind: kinds[parts[typeAt]], Name: parts[typeAt+1]})
}

func TestAVMThatFailedIsMadeAgain(t *testing.T) {
	g := NewWithT(t)
	f := newFixture(t)
	f.machineFailure = "AllocationFailed"
	g.Expect(f.create(t.Context())).To(MatchError(And(ContainSubstring("windows-1"), ContainSubstring("windows-2"), ContainSubstring("no capacity"), ContainSubstring("azure.location"))))
	f.wantResource(t, "Compute/virtualMachines", "linux", "!Failed")
	f.machineFailure = ""
	g.Expect(f.create(t.Context())).To(Succeed())
	f.wantResource(t, "Compute/virtualMachines", "windows-1", "!Failed")
}

func TestRefusalsAreNamed(t *testing.T) {
	for _, c := range []struct {
		call          string
		status        int
		code, message string
		want          string
	}{
		{"VirtualMachinesClient.BeginCreate", 409, "OperationNotAllowed", "exceeding approved Total Regional Cores quota", "quota is used up"},
		{"VirtualMachinesClient.BeginCreate", 409, "OperationNotAllowed", "the VM is marked for deletion", "Azure answered OperationNotAllowed"},
		{"VirtualMachinesClient.BeginCreate", 409, "SkuNotAvailable", "Capacity Restrictions", "no capacity"},
		{"PublicIPAddressesClient.BeginCreate", 400, "PublicIPCountLimitReached", "more than 3", "quota is used up"},
		{"ResourceGroupsClient.CreateOrUpdate", 403, "AuthorizationFailed", "no such right", "Contributor"},
		{"RouteTablesClient.BeginCreate", 429, "ResourceRequestsThrottled", "too many", "is throttling"},
	} {
		f := newFixture(t)
		f.failWith(c.call, c.status, c.code, c.message+"\x1b[2J")
		NewWithT(t).Expect(f.create(t.Context())).To(MatchError(And(ContainSubstring(c.want), ContainSubstring(c.message+`\x1b[2J`))))
	}
}

func TestThrottlingAndBusyResourcesAreWaitedFor(t *testing.T) {
	g := NewWithT(t)
	f := newFixture(t)
	const retryAfter = 30 * time.Millisecond
	var throttledAt time.Time
	f.intercept = func(call string, request *http.Request, forward func() (*http.Response, error)) (*http.Response, error) {
		switch method, _, _ := strings.Cut(call, " "); method + call[len(call)-3:] {
		case "ResourceGroupsClient.CreateOrUpdate #1":
			response := refusal(request, http.StatusTooManyRequests, "SubscriptionRequestsThrottled", "")
			response.Header.Set("Retry-After-Ms", fmt.Sprint(retryAfter.Milliseconds()))
			throttledAt = time.Now()
			return response, nil
		case "ResourceGroupsClient.CreateOrUpdate #2":
			g.Expect(time.Since(throttledAt)).To(BeNumerically(">=", retryAfter))
		case "VirtualNetworksClient.BeginCreateOrUpdate #1":
			if !strings.Contains(call, "/get/") {
				return refusal(request, http.StatusConflict, "AnotherOperationInProgress", ""), nil
			}
		}
		return forward()
	}
	g.Expect(f.create(t.Context())).To(Succeed())
	g.Expect(throttledAt.IsZero()).To(BeFalse(), "no call was throttled")
}

func TestDownRemovesOnlyWhatIsOurs(t *testing.T) {
	t.Run("a group of the same name", func(t *testing.T) {
		g := NewWithT(t)
		f := newFixture(t)
		f.cfg.Azure.ResourceGroup = "production"
		g.Expect(f.book.Run(t.Context(), f.platform().Steps(), &f.progress)).To(MatchError(ContainSubstring("is not this cluster's")))
		g.Expect(f.down(t.Context())).To(Succeed())
		f.wantInventory(t, untouched)
	})
	t.Run("a stranger in the group", func(t *testing.T) {
		g := NewWithT(t)
		f := newFixture(t)
		g.Expect(f.up(t.Context())).To(Succeed())
		stranger := resourceID("demo", "Microsoft.Storage/storageAccounts", "results")
		f.resources[stranger], f.resources[resourceID("demo", machineType, "linux/extensions/policy")] = "{}", "{}"
		g.Expect(f.down(t.Context())).To(MatchError(ContainSubstring("did not make: Microsoft.Storage/storageAccounts results\n")))
		f.wantInventory(t, []string{"demo", "production", stranger, untouched[1]})
		delete(f.resources, stranger)
		g.Expect(f.down(t.Context())).To(Succeed())
		f.wantInventory(t, untouched)
	})
	t.Run("a subscription out of sight", func(t *testing.T) {
		g := NewWithT(t)
		f := newFixture(t)
		g.Expect(f.create(t.Context())).To(Succeed())
		f.failWith("", http.StatusNotFound, "SubscriptionNotFound", "")
		g.Expect(f.down(t.Context())).To(MatchError(ContainSubstring("cannot see the subscription")))
		f.intercept, f.cfg.Azure.Subscription, f.cfg.Azure.ResourceGroup = nil, "", ""
		g.Expect(f.down(t.Context())).To(Succeed())
		f.wantInventory(t, untouched)
	})
}
