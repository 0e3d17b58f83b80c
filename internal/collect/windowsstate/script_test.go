package windowsstate

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/hns"
)

const flannelConfig = `{"type": "flannel"}`

// runScript runs the pod's own encoded command under pwsh, on the fake node. It returns the node's CNI folder too.
func runScript(t *testing.T, fault string) (hns.State, string) {
	t.Helper()
	g := NewWithT(t)
	root := t.TempDir()
	folder := filepath.Join(root, "net d")
	for path, text := range map[string]string{
		"containerd/config.toml":  "[plugins.cri.cni]\r\n  conf_dir = '" + folder + "'\r\n",
		"net d/10-flannel.conf":   flannelConfig,
		"net d/calico-kubeconfig": "token: planted",
	} {
		path = filepath.Join(root, path)
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	}
	pod, err := container(Image)
	g.Expect(err).NotTo(HaveOccurred())
	podCommand := pod.Command
	// microsoft/hcsshim, internal/jobcontainers/jobcontainer.go. The limit of cmd.exe holds for a variable too.
	g.Expect(len("cmd /c " + strings.Join(podCommand, " "))).To(BeNumerically("<=", 8191))
	g.Expect(len(pod.Env[0].Value)).To(BeNumerically("<=", 8191))
	pwsh := exec.Command("pwsh", "-NoProfile", "-NonInteractive", "-Command",
		". ./testdata/node.ps1; Invoke-Expression ([Text.Encoding]::Unicode.GetString([Convert]::FromBase64String($env:ENCODED)))")
	pwsh.Env = append(os.Environ(), "ProgramFiles="+root, "FAULT="+fault, scriptVariable+"="+pod.Env[0].Value,
		"ENCODED="+podCommand[len(podCommand)-1], "POWERSHELL_TELEMETRY_OPTOUT=1")
	output, err := pwsh.CombinedOutput()
	state, ok := parse("win-1", string(output))
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	g.Expect(ok).To(BeTrue(), "pwsh: %v\n%s", err, output)
	return state, folder
}

func TestTheScriptReadsEveryPart(t *testing.T) {
	t.Parallel()
	got, folder := runScript(t, "")
	want := hns.State{
		Node: "win-1", Build: "10.0.20348.2762",
		Complete: []hns.Part{
			hns.PartBuild, hns.PartServices, hns.PartAdapters, hns.PartRoutes, hns.PartExcludedPorts, hns.PartCNIConfigs,
			hns.PartNetworks, hns.PartEndpoints, hns.PartPolicyLists,
		},
		Services:      []hns.Service{{Name: "kubelet", Status: "Running", StartType: "Automatic"}},
		Adapters:      []hns.Adapter{{Name: "Ethernet0 2 '\u00e9'", Description: "vmxnet3", Status: "Up", MTU: 1500, Addresses: []string{"192.0.2.20"}}},
		Routes:        []hns.Route{{Destination: "0.0.0.0/0", NextHop: "192.0.2.1", Adapter: "vEthernet"}},
		ExcludedPorts: []hns.PortRange{{Protocol: "tcp", First: 5985, Last: 5985}, {Protocol: "tcp", First: 50000, Last: 50059}},
		DynamicPorts:  []hns.PortRange{{Protocol: "tcp", First: 49152, Last: 65535}, {Protocol: "udp", First: 49152, Last: 65535}},
		CNIConfigs:    []hns.File{{Path: filepath.Join(folder, "10-flannel.conf"), Text: flannelConfig}},
		Networks: []hns.Network{{ID: "N1", Name: "External", Type: "Overlay"}, {
			ID: "N2", Name: "flannel.4096", Type: "Overlay", ManagementIP: "192.0.2.20",
			Subnets: []hns.Subnet{{AddressPrefix: "10.244.1.0/24", Policies: []hns.Policy{{Type: "VSID", VSID: 4096}}}},
		}},
		Endpoints: []hns.Endpoint{{
			ID: "E1", IPAddress: "10.244.1.5", VirtualNetworkName: "flannel.4096",
			Policies: []hns.Policy{{Type: "NAT"}, {Type: "OutBoundNAT", ExceptionList: []string{"10.244.0.0/16"}}},
		}},
		PolicyLists: []hns.PolicyList{{
			ID: "L1", References: []string{"/endpoints/e2"},
			Policies: []hns.Policy{{Type: "ELB", Protocol: 6, ExternalPort: 80, InternalPort: 8080, VIPs: []string{"10.96.0.50"}, IsDSR: true}},
		}},
	}
	NewWithT(t).Expect(got).To(BeComparableTo(want))
}

func TestAPartThatFailsLeavesTheOthers(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	got, _ := runScript(t, "Get-HnsNetwork")
	g.Expect(got.Has(hns.PartNetworks)).To(BeFalse(), "read %v, with the problems %q", got.Complete, got.Problems)
	g.Expect(got.Has(hns.PartEndpoints)).To(BeTrue(), "read %v, with the problems %q", got.Complete, got.Problems)
	g.Expect(got.Problems).To(HaveExactElements([]string{"networks: Der Dienst wurde nicht gestartet"}))
}

func part(json string) string {
	return "state " + base64.StdEncoding.EncodeToString([]byte(json)) + "\r\n"
}

func TestACutOrMisshapenPartIsNotComplete(t *testing.T) {
	g := NewWithT(t)
	whole := part(`{"networks": [{"Name": "nat"}], "complete": ["networks"]}`)
	for _, output := range []string{whole[:len(whole)-11], part(`{"complete": ["networks"], "networks": {"value": [], "Count": 0}}`)} {
		got, _ := parse("win-1", "#< CLIXML\r\n"+output)
		g.Expect(got.Complete).To(BeEmpty(), output)
		g.Expect(got.Problems).To(HaveLen(1), output)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"node": "other", "dynamicPorts": [{"first": -5, "last": 99999999999}], "complete": ["networks"]}`)
	f.Fuzz(func(t *testing.T, json string) {
		state, ok := parse("win-1", part(json)+json)
		hns.Findings([]hns.State{state}, hns.Cluster{})
		NewWithT(t).Expect(ok && state.Node != "win-1").To(BeFalse(), "the output renamed its node to %q", state.Node)
	})
}
