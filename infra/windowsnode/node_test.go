package windowsnode

import (
	"context"
	"fmt"
	"net/netip"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell/pwshtest"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

const (
	hostsFile = `C:\Windows\System32\drivers\etc\hosts`
	// The token is made up.
	token = "abc123.0123456789fedcba"
)

// fixture is a node on a new fake server.
type fixture struct {
	*pwshtest.Windows
	node *Node
	join provision.Join
}

func newFixture(t *testing.T, server *pwshtest.Windows, cni string) *fixture {
	server.Reset(t)
	cfg := config.Default()
	cfg.CNI.Name = cni
	cfg.Downloads.GitHub, cfg.Downloads.Kubernetes = "https://github.test", "https://k8s.test"
	cfg.Kubernetes.Version, cfg.Windows.Containerd, cfg.Windows.Version = "v1.36.1", "2.3.4", "2022"
	cfg.Images.Mirrors = map[string]string{"registry.test:5000": "https://mirror.test"}
	node := New(cfg, "windows-1", netip.MustParseAddr("192.0.2.21"), powershell.On(server))
	node.Waits.Poll = time.Millisecond
	return &fixture{server, node, provision.Join{
		ControlPlaneName:    "demo-control-plane",
		ControlPlaneAddress: netip.MustParseAddr("10.77.8.2"),
		Route:               &provision.Route{Destination: netip.MustParsePrefix("10.77.8.0/24"), Gateway: netip.MustParseAddr("192.0.2.10")},
		Token:               token,
		CACertHash:          "sha256:aaaa",
	}}
}

// stages are what the kind provider calls, in its order.
func (f *fixture) stages() []func(context.Context) error {
	return []func(context.Context) error{
		f.node.Prepare,
		func(ctx context.Context) error { return f.node.Reach(ctx, f.join) },
		func(ctx context.Context) error { return f.node.Join(ctx, f.join) },
		func(ctx context.Context) error { return f.node.Pull(ctx, []string{"example/web"}) },
	}
}

func (f *fixture) up(t *testing.T) {
	t.Helper()
	for _, stage := range f.stages() {
		NewWithT(t).Expect(stage(t.Context())).To(Succeed())
	}
}

func TestNode(t *testing.T) {
	t.Parallel()
	server := pwshtest.StartWindows(t, "testdata/server.ps1")
	for name, scenario := range map[string]func(*testing.T, *fixture){
		"first and second run":         firstAndSecondRun,
		"unfit machines":               unfitMachines,
		"bad downloads":                badDownloads,
		"other versions":               otherVersions,
		"failed and later joins":       failedAndLaterJoins,
		"underlay faults":              underlayFaults,
		"a machine that is used again": usedAgain,
		"logs":                         lastLogLines,
		"the caller is admitted":       callerIsAdmitted,
		"every download is listed":     everyDownloadIsListed,
		"antrea and reset":             antreaAndReset,
	} {
		t.Run(name, func(t *testing.T) { scenario(t, newFixture(t, server, config.Calico)) })
	}
}

func firstAndSecondRun(t *testing.T, f *fixture) {
	g := NewWithT(t)
	f.up(t)
	f.Want(t, "$Fake.Features.Containers, $Fake.Features['Hyper-V-PowerShell'], $Fake.Boots", "Installed,Available,2")
	f.Want(t, "$Fake.Settings.NoAutoUpdate, $Fake.Settings['1114842764']", "1,0")
	f.Want(t, "$Fake.Services.containerd.Status, $Fake.Cluster", "Running,sha256:aaaa")
	f.Want(t, "$Fake.Services.kubelet['Status', 'DependsOn', 'StartupType', 'OnFailure']", "Running,containerd,Automatic,restart/10000")
	f.Want(t, "$Fake.Services.kubelet.PathName.Split(' ') -match 'node-ip|hostname'", "--hostname-override=windows-1,--node-ip=192.0.2.21")
	f.Want(t, "$Fake.Rules.Values.Effect; $Fake.Rules.Values.From; $Fake.Profiles.Public", "Allow Inbound,10.77.0.0/16,10.244.0.0/16,True")
	f.Want(t, "$Fake.Routes[1]['DestinationPrefix', 'NextHop', 'InterfaceAlias']", "10.77.8.0/24,192.0.2.10,Ethernet0 2")
	f.Want(t, `$Fake.Private['C:\etc\kubernetes']`, "*S-1-5-18:(OI)(CI)F *S-1-5-32-544:(OI)(CI)F")
	f.Want(t, "$Fake.Images", "docker.io/example/web:latest")
	state := f.State(t)
	for file, want := range map[string]string{
		hostsFile:          "# Sample\r\n192.0.2.99 printer\r\n10.77.8.2 demo-control-plane # hybrid-e2e\r\n",
		`C:\k\kubelet.exe`: "kubelet v1.36.1",
		`C:\Program Files\containerd\config.toml`:                   "conf_dir = 'c:/etc/cni/net.d'",
		`C:\k\hybrid-e2e\registries\registry.test_5000_\hosts.toml`: "[host.'https://mirror.test']",
	} {
		g.Expect(state[file]).To(ContainSubstring(want), file)
	}
	g.Expect(fmt.Sprint(state, f.Calls(t))).NotTo(ContainSubstring(token), "the token is in a file or on a command line")

	f.up(t)
	f.WantState(t, "after a second run", state)
	for _, call := range f.Calls(t) {
		for _, disruptive := range []string{"Stop-Service", "shutdown.exe", "kubeadm.exe ", "--output", " pull "} {
			g.Expect(call).NotTo(ContainSubstring(disruptive), "the second run called %s", call)
		}
	}
}

func unfitMachines(t *testing.T, f *fixture) {
	g := NewWithT(t)
	for change, want := range map[string]string{
		"$Fake.System.ProductType = 1": "needs Windows Server",
		// Calico's requirements for Windows, and the empty VXLAN_ADAPTER of its node-service.ps1.
		"$Fake.Revision = 168": "Calico needs 20348.169 or later",
		"$Fake.Addresses += @{ IPAddress = '10.0.2.15'; InterfaceIndex = 9 }; $Fake.Routes[0].InterfaceIndex = 9": "the default route, which has 10.0.2.15",
		"$Fake.System.BuildNumber = '17763'":                  "(build 17763), but windows.version is 2022",
		"$Fake.Addresses[0].IPAddress = '10.0.2.15'":          "no adapter has the address 192.0.2.21, only 10.0.2.15",
		"$Fake.Services.kubelet = @{ Status = 'Running' }":    "a kubelet that hybrid-e2e did not install",
		`Write-FakeFile C:\etc\kubernetes\kubelet.conf other`: "a kubelet that hybrid-e2e did not install",
	} {
		f.Reset(t)
		g.Expect(f.node.Check(t.Context())).To(Succeed())
		f.Eval(t, change)
		before := f.State(t)
		g.Expect(f.node.Check(t.Context())).To(MatchError(ContainSubstring(want)))
		g.Expect(f.node.Prepare(t.Context())).To(MatchError(ContainSubstring(want)))
		g.Expect(f.node.Reset(t.Context())).To(Succeed())
		f.WantState(t, "after "+change, before)
	}
}

func badDownloads(t *testing.T, f *fixture) {
	const kubelet = "https://k8s.test/v1.36.1/bin/windows/amd64/kubelet.exe"
	for _, fault := range []struct{ change, want string }{
		{"$Web['" + kubelet + "'] = 'cut short'", kubelet + " has the SHA-256 checksum"},
		{"$Web['" + kubelet + ".sha256'] = '<html>Sign in</html>'", "holds no SHA-256 checksum for kubelet.exe"},
		{"$Web.Remove('" + kubelet + ".sha256')", "404"},
	} {
		f.Eval(t, fault.change)
		NewWithT(t).Expect(f.node.Prepare(t.Context())).To(MatchError(ContainSubstring(fault.want)))
		f.Want(t, `Get-ChildItem C:\k -File`, "")
	}
}

func otherVersions(t *testing.T, f *fixture) {
	const toml = `C:\Program Files\containerd\config.toml`
	f.Eval(t, "Write-FakeFile '"+toml+"' 'the owner''s'")
	f.up(t)
	f.node.cfg.Kubernetes.Version, f.node.cfg.Windows.Containerd, f.node.cfg.Windows.PauseImage = "v1.36.2", "2.2.1", "example.test/pause:1"
	f.node.name = "renamed"
	NewWithT(t).Expect(f.node.Prepare(t.Context())).To(Succeed())
	f.Want(t, `Read-FakeFile C:\k\kubelet.exe; Read-FakeFile 'C:\Program Files\containerd\ctr.exe'`, "kubelet v1.36.2,containerd 2.2.1")
	f.Want(t, "(Read-FakeFile '"+toml+"').Contains('example.test/pause:1'); Read-FakeFile '"+toml+".before-hybrid-e2e'", "True,the owner's")
	f.Want(t, "$Fake.Services.Values.Status; $Fake.Services.kubelet.PathName.Contains('=renamed')", "Running,Running,True")
}

func failedAndLaterJoins(t *testing.T, f *fixture) {
	g := NewWithT(t)
	g.Expect(f.node.Prepare(t.Context())).To(Succeed())
	expired := f.join
	expired.Token = "expire.0123456789fedcba"
	g.Expect(f.node.Join(t.Context(), expired)).To(MatchError(ContainSubstring("the token [redacted] is not valid")))
	g.Expect(fmt.Sprint(f.State(t))).NotTo(ContainSubstring(expired.Token), "a failed join left the token in a file")
	for _, f.join.CACertHash = range []string{"sha256:aaaa", "sha256:bbbb"} {
		g.Expect(f.node.Join(t.Context(), f.join)).To(Succeed())
		f.Want(t, "$Fake.Cluster", f.join.CACertHash)
	}
	g.Expect(f.node.Pull(t.Context(), []string{"example.test/missing:1"})).To(MatchError(ContainSubstring("pulling example.test/missing:1 on windows-1")))
}

func underlayFaults(t *testing.T, f *fixture) {
	g := NewWithT(t)
	unrouted := f.join
	unrouted.Route = nil
	g.Expect(f.node.Reach(t.Context(), unrouted)).To(MatchError(ContainSubstring("cannot connect to the API server at 10.77.8.2:6443")))

	g.Expect(f.node.Reach(t.Context(), f.join)).To(Succeed())
	f.Eval(t, `$Fake.Adapters["vEthernet (Ethernet0 2) 'x'"] = $Fake.Addresses[0].InterfaceIndex = 12; $Fake.Routes = @($Fake.Routes[0])`)
	f.join.ControlPlaneAddress = netip.MustParseAddr("10.77.8.3")
	g.Expect(f.node.Reach(t.Context(), f.join)).To(Succeed())
	f.Want(t, "$Fake.Routes[1].InterfaceAlias", "vEthernet (Ethernet0 2) 'x'")
	f.Want(t, "(Get-Content "+hostsFile+") -match 'demo'", "10.77.8.3 demo-control-plane # hybrid-e2e")

	f.Eval(t, "Write-FakeFile "+hostsFile+" '172.18.0.2 demo-control-plane'")
	g.Expect(f.node.Reach(t.Context(), f.join)).To(MatchError(ContainSubstring("resolves to '172.18.0.2', not 10.77.8.3")))
}

func antreaAndReset(t *testing.T, f *fixture) {
	g := NewWithT(t)
	f.node.cfg.CNI.Name = config.Antrea
	f.Eval(t, `$Fake.Settings.NoAutoUpdate = 0; $Fake.Settings.Ports = 'start=10000 num=5000'`)
	f.Eval(t, `Write-FakeFile C:\etc\cni\net.d\0-nat.conf theirs; Write-FakeFile 'C:\Program Files\containerd\config.toml' theirs`)
	bare := f.State(t)
	f.Eval(t, "$Fake.SecureBoot = $true")
	g.Expect(f.node.Prepare(t.Context())).To(MatchError(ContainSubstring("needs Secure Boot to be off")))
	f.Eval(t, "$Fake.SecureBoot = $false")
	f.up(t)
	f.Want(t, "$Fake.OptionalFeatures['Microsoft-Hyper-V', 'Microsoft-Hyper-V-Online']; $Fake.Settings.TESTSIGNING", "Enabled,Disabled,ON")
	f.Want(t, "$Fake.Profiles.Values; $Fake.Features['Hyper-V-PowerShell']", "False,False,False,Installed")

	f.Eval(t, `Write-FakeFile C:\etc\cni\net.d\10-antrea.conflist '{}'`)
	for range 2 {
		g.Expect(f.node.Reset(t.Context())).To(Succeed())
	}
	state := f.State(t)
	for _, key := range []string{hostsFile, "$Fake.Routes", "$Fake.Rules", "$Fake.Profiles", "$Fake.Cluster", "$Fake.Settings"} {
		g.Expect(state[key]).To(Equal(bare[key]))
	}
	f.Want(t, `$Fake.Services.Keys; (Get-ChildItem C:\etc\cni\net.d).Name`, "containerd,0-nat.conf")
	f.Want(t, `[IO.File]::ReadAllText((Convert-Path 'C:\Program Files\containerd\config.toml'))`, "theirs")
	f.up(t)
}

// One machine meets a failure at every call: each attempt fails at the first call that has not failed yet.
func TestAFailureAtEachCallIsCuredByRunningAgain(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	server := pwshtest.StartWindows(t, "testdata/server.ps1")
	clean := newFixture(t, server, config.Antrea)
	var want []map[string]string
	var calls []string
	for _, stage := range append(clean.stages(), clean.node.Reset) {
		g.Expect(stage(t.Context())).To(Succeed())
		want, calls = append(want, clean.State(t)), append(calls, clean.Calls(t)...)
	}

	f := newFixture(t, server, config.Antrea)
	failed := map[string]bool{}
	for i, stage := range append(f.stages(), f.node.Reset) {
		for _, call := range f.FailEachCall(t, func() error { return stage(t.Context()) }) {
			failed[call] = true
		}
		f.WantState(t, fmt.Sprint("after stage ", i+1), want[i])
	}
	for _, call := range calls {
		g.Expect(failed[call]).To(BeTrue(), call)
	}
}

type unreachable struct {
	err      error
	attempts int
}

func (u *unreachable) Send(context.Context, string) (string, error) {
	u.attempts++
	return "", u.err
}

func TestWaitingForWindowsEnds(t *testing.T) {
	g := NewWithT(t)
	shell := &unreachable{err: fmt.Errorf("dialling: %w", remote.ErrHostKey)}
	node := New(config.Default(), "windows-1", netip.MustParseAddr("192.0.2.21"), shell)
	g.Expect(node.Prepare(t.Context())).To(MatchError(ContainSubstring("not trusted")))
	g.Expect(shell.attempts).To(Equal(1))

	shell.err = fmt.Errorf("connection refused")
	node.Waits.Boot = 10 * time.Millisecond
	err := node.Prepare(t.Context())
	g.Expect(err).To(MatchError(ContainSubstring("waiting for Windows on windows-1: not done after 10ms")))
	g.Expect(err).To(MatchError(ContainSubstring("connection refused")))
}
