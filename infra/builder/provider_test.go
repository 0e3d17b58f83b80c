package builder

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

var errNoCapacity = errors.New("no capacity")

// cloud is a platform whose one VM is recorded, and then cannot be made.
type cloud struct {
	problems []provision.Problem
	removed  []string
	// region is that of the configuration for which it was last made.
	region string
	layout provision.Layout
}

func (c *cloud) Layout() provision.Layout { return c.layout }

func (c *cloud) Check(context.Context) []provision.Problem { return c.problems }

func (*cloud) Steps() []ledger.Step {
	return []ledger.Step{{ID: "vm", Name: "Create the VM", Creates: []ledger.Resource{{Kind: "VM", Name: "linux"}}, Run: func(context.Context) error { return errNoCapacity }}}
}

func (*cloud) Connect(context.Context) (*provision.Machines, error) { return nil, errNoCapacity }

func (c *cloud) Remove(_ context.Context, resource ledger.Resource) error {
	c.removed = append(c.removed, resource.String()+" in "+c.region)
	return nil
}

func (c *cloud) provider(t *testing.T, change func(*config.Config)) *Provider {
	t.Helper()
	g := NewWithT(t)
	cfg := config.Default()
	cfg.CNI = config.CNI{Name: config.Flannel, Manifests: []string{"../addons/testdata/flannel.yaml"}}
	cfg.MetalLB.Disabled, cfg.Traefik.Disabled, cfg.Azure.Location = true, true, "westus2"
	// No test may ask the real servers.
	cfg.Downloads.Unchecked = true
	if change != nil {
		change(cfg)
	}
	cfg, err := cfg.Complete(config.ProviderAzure)
	g.Expect(err).NotTo(HaveOccurred())
	provider, err := New(Options{Config: cfg, SuiteImages: []string{"iis"}, Platform: func(cfg *config.Config, _ *ledger.Ledger) provision.Platform {
		c.region, c.layout = cfg.Azure.Location, provision.VMs(cfg)
		c.layout.InCloud = true
		return c
	}})
	g.Expect(err).NotTo(HaveOccurred())
	return provider
}

// fakePrograms puts shell scripts first on PATH, and gives the test a state folder of its own.
func fakePrograms(t *testing.T, scripts map[string]string) {
	t.Helper()
	bin := t.TempDir()
	for name, script := range scripts {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700)).To(Succeed())
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv(StateDirVariable, t.TempDir())
}

func TestThePlanHasEveryStepInOrderAndTouchesNothing(t *testing.T) {
	g := NewWithT(t)
	fakePrograms(t, nil)
	var plan strings.Builder
	g.Expect(new(cloud).provider(t, nil).Plan(&plan)).To(Succeed())
	rest := plan.String()
	for _, line := range []string{
		"+ VM linux", "Install Docker", "+ Docker network hybrid-e2e", "+ kind cluster hybrid-e2e", "Prepare windows-2", "Revoke",
		"windows-2 reaches the API server", "Join windows-1", "kubelet of windows-1", "Install Flannel", "kube-proxy", "Pull iis on windows-2", "Ready",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, line)
		g.Expect(found).To(BeTrue(), "%q is missing or out of order:\n%s", line, &plan)
	}
	entries, _ := os.ReadDir(os.Getenv(StateDirVariable))
	g.Expect(entries).To(BeEmpty(), "planning wrote %v", entries)
}

func TestUpRefusesBeforeAnythingIsCreated(t *testing.T) {
	g := NewWithT(t)
	fakePrograms(t, map[string]string{"ssh": ""})
	lacking := &cloud{problems: []provision.Problem{{What: "no credential", Fix: "az login"}, {What: "no quota", Fix: "ask for more"}}}
	for want, provider := range map[string]*Provider{
		"- no credential\n  az login\n- no quota": lacking.provider(t, nil),
		"reading cni.manifests":                   new(cloud).provider(t, func(c *config.Config) { c.CNI.Manifests = []string{"absent.yaml"} }),
	} {
		g.Expect(provider.Check(t.Context())).NotTo(BeEmpty(), "the check does not find %q", want)
		_, err := provider.Up(t.Context())
		g.Expect(exit.Status(err)).To(Equal(exit.BadUsage))
		g.Expect(err.Error()).To(ContainSubstring(want))
		_, err = os.Stat(provider.dir)
		NewWithT(t).Expect(err).To(HaveOccurred())
		NewWithT(t).Expect(provider.Exists()).To(BeFalse(), "%s was left", provider.dir)
	}
}

func TestAClusterKeepsTheSettingsThatItWasMadeWith(t *testing.T) {
	g := NewWithT(t)
	fakePrograms(t, map[string]string{"ssh": ""})
	var platform cloud
	for _, change := range []func(*config.Config){nil, func(c *config.Config) { c.Downloads.GitHub = "https://mirror.example" }} {
		_, err := platform.provider(t, change).Up(t.Context())
		g.Expect(err).To(MatchError(errNoCapacity))
	}
	elsewhere := platform.provider(t, func(c *config.Config) { c.Azure.Location = "eastus" })
	_, err := elsewhere.Up(t.Context())
	g.Expect(exit.Status(err)).To(Equal(exit.BadUsage))
	g.Expect(err.Error()).To(ContainSubstring("other settings"))
	for range 2 {
		err := elsewhere.Down(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(platform.removed).To(HaveExactElements([]string{"VM linux in westus2"}))
		g.Expect(elsewhere.Exists()).To(BeFalse(), "removed %q: %v", platform.removed, err)
	}
}

func TestOnlyNewEnginesGetTheOptionThatOldOnesRefuse(t *testing.T) {
	g := NewWithT(t)
	for release, wanted := range map[string]bool{"26.1.5+dfsg1": false, "27.5.1": false, "28.0.0": true} {
		log := filepath.Join(t.TempDir(), "log")
		fakePrograms(t, map[string]string{"docker": `echo "$@" >>` + log + `; [ "$1" != info ] || echo '{"ServerVersion": "` + release + `"}'`})
		b := new(cloud).provider(t, nil)
		g.Expect(b.newBuild(b.options.Config, ledger.At(b.dir)).createNetwork(t.Context())).To(Succeed())
		calls, _ := os.ReadFile(log)
		g.Expect(strings.Contains(string(calls), "nat-unprotected")).To(Equal(wanted), "Docker %s got:\n%s", release, calls)
		g.Expect(string(calls)).To(ContainSubstring("masquerade=false"))
	}
}

func TestInstallingDockerWaitsOutAptAndFetchesMissingModules(t *testing.T) {
	g := NewWithT(t)
	root := t.TempDir()
	for _, folder := range []string{"modules-load.d", "sysctl.d"} {
		g.Expect(os.Mkdir(filepath.Join(root, folder), 0o700)).To(Succeed())
	}
	record := `echo "${0##*/} $*" >>` + root + "/log"
	fakePrograms(t, map[string]string{
		"cloud-init": "exit 2", "sleep": "", "sysctl": record, "usermod": record, "systemctl": record,
		"apt-get":  `[ -e ` + root + `/log ] || { : >` + root + `/log; exit 100; }; ` + record,
		"modprobe": `grep -qs linux-modules-extra ` + root + "/log",
	})
	script := strings.ReplaceAll(installDockerScript, "/etc/", root+"/")
	_, err := (remote.Local{}).Run(t.Context(), remote.Cmd("bash", "-c", script, "script", "ubuntu", "vxlan", "openvswitch"))
	g.Expect(err).NotTo(HaveOccurred())
	for file, want := range map[string]string{
		"log":                            "usermod --append --groups docker ubuntu\nsystemctl enable --now docker\n",
		"modules-load.d/hybrid-e2e.conf": "vxlan\nopenvswitch\n",
		"sysctl.d/90-hybrid-e2e.conf":    "ip_forward = 1",
	} {
		text, _ := os.ReadFile(filepath.Join(root, file))
		g.Expect(string(text)).To(ContainSubstring(want), file)
	}
}

func TestOnlyTheNewestCounterOfThatAddressCounts(t *testing.T) {
	const rules = "*mangle\n[0:0] -A INPUT -s 10.77.1.2/32\n[4:240] -A INPUT -s 10.77.1.21/32\n[9:540] -A INPUT -s 10.77.1.2/32\nCOMMIT\n"
	for address, want := range map[string]bool{"10.77.1.21": true, "10.77.1.2": false, "10.77.1.3": false} {
		NewWithT(t).Expect(countedPackets(rules, netip.MustParseAddr(address))).To(Equal(want), address)
	}
}

type addressed struct{ Worker }

func (addressed) Name() string        { return "windows-1" }
func (addressed) Address() netip.Addr { return netip.MustParseAddr("10.77.1.21") }

func TestANodeMustBeReadyAtItsOwnAddress(t *testing.T) {
	g := NewWithT(t)
	node := func(address string, ready corev1.ConditionStatus) []corev1.Node {
		return []corev1.Node{{ObjectMeta: metav1.ObjectMeta{Name: "windows-1"}, Status: corev1.NodeStatus{
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}},
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready, Message: "cni plugin not initialized"}},
		}}}
	}
	workers := []Worker{addressed{}}
	for want, nodes := range map[string][]corev1.Node{
		"there is no node":           nil,
		"may have lost it":           node("10.77.1.99", corev1.ConditionTrue),
		"cni plugin not initialized": node("10.77.1.21", corev1.ConditionFalse),
	} {
		err := allReady(nodes, workers)
		g.Expect(err).To(HaveOccurred())
		g.Expect(err.Error()).To(ContainSubstring(want))
	}
	g.Expect(allReady(node("10.77.1.21", corev1.ConditionTrue), workers)).To(Succeed())
}
