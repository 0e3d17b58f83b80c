package hyperv

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/guest"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell/pwshtest"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/infra/windowsnode"
)

const windowsImage = `C:\Bob's images\server 2022.vhdx`

// newPlatform returns a platform with no way to a host yet, and none to a Linux VM.
func newPlatform(t *testing.T) *platform {
	g := NewWithT(t)
	cfg := config.Default()
	cfg.Name = "demo"
	cfg.HyperV.WindowsImage = windowsImage
	cfg.HyperV.LinuxImage = "https://images.test/noble/ubuntu.img"
	cfg.HyperV.Directory = `C:/Virtual Machines/`
	cfg, err := cfg.Complete(config.ProviderHyperV)
	g.Expect(err).To(Succeed())
	book := ledger.At(filepath.Join(t.TempDir(), "demo"))
	g.Expect(book.Open()).To(Succeed())
	t.Cleanup(func() { g.Expect(book.Close()).To(Succeed()) })
	p := New(cfg, book).(*platform)
	p.waits.Poll, p.hostOS, p.host = time.Millisecond, "windows", nil
	p.onLinux = func(context.Context, remote.Command) error { return nil }
	return p
}

// fixture is a platform on a new fake host.
type fixture struct {
	*pwshtest.Windows
	*platform
	progress strings.Builder
}

func newFixture(t *testing.T, host *pwshtest.Windows) *fixture {
	host.Reset(t)
	f := &fixture{Windows: host, platform: newPlatform(t)}
	f.host = powershell.On(host)
	return f
}

func (f *fixture) up(ctx context.Context) error   { return f.book.Run(ctx, f.Steps(), &f.progress) }
func (f *fixture) down(ctx context.Context) error { return f.book.Unwind(ctx, f.Remove, io.Discard) }

// vm is the expression for one of the cluster's VMs.
func (f *fixture) vm(name string) string { return "$Fake.VMs['" + f.prefix() + "-" + name + "']" }

// wantBare fails unless all that was made is gone, and all else is there.
func (f *fixture) wantBare(t *testing.T, bare map[string]string) {
	t.Helper()
	// The fake keeps the permissions of a folder that is gone.
	f.Eval(t, "$Fake.Private.Clear()")
	f.WantState(t, "after down", bare)
}

func TestHost(t *testing.T) {
	t.Parallel()
	host := pwshtest.StartWindows(t, "testdata/host.ps1")
	for name, scenario := range map[string]func(*testing.T, *fixture){
		"life cycle":            lifeCycle,
		"prerequisites":         prerequisites,
		"unfit images":          unfitImages,
		"shared NAT, own image": sharedNATAndOwnImage,
		"guest that fails":      guestThatFails,
		"down after a kill":     downAfterAKill,
	} {
		t.Run(name, func(t *testing.T) { scenario(t, newFixture(t, host)) })
	}
}

func lifeCycle(t *testing.T, f *fixture) {
	g := NewWithT(t)
	bare := f.State(t)
	f.Eval(t, "$Guests.Refusals = 2")
	g.Expect(f.up(t.Context())).To(Succeed())
	folder := `C:\Virtual Machines\` + f.prefix()
	f.Want(t, "$Fake.Switches['"+f.prefix()+"']; $Fake.Nats.Values; $Fake.Addresses[0]['IPAddress', 'PrefixLength']", "Internal,10.77.0.0/24,10.77.0.1,24")
	f.Want(t, "$Fake.Routes[1]['DestinationPrefix', 'NextHop', 'InterfaceIndex']", "10.77.8.0/24,10.77.0.10,31")
	const shape = "['State', 'Generation', 'Size', 'SecureBoot', 'Spoofing']"
	f.Want(t, f.vm("linux")+shape+";"+f.vm("linux")+".Dvds", "Running,2,4 CPUs 8 GiB static=True checkpoints=False,Off,Off,"+folder+`\seed.iso`)
	f.Want(t, f.vm("windows-2")+shape+";"+f.vm("windows-2")+".Lease", "Running,2,2 CPUs 4 GiB static=True checkpoints=False,On,On,10.77.0.22")
	f.Want(t, "$Fake.Private['"+folder+"']", "*S-1-5-18:(OI)(CI)F *S-1-5-32-544:(OI)(CI)F *S-1-5-83-0:(OI)(CI)F")
	f.Want(t, "(Get-ChildItem '"+folder+"').Name", "linux.vhdx,seed.iso,windows-1.vhdx,windows-2.vhdx")
	state := f.State(t)
	for disk, want := range map[string]string{"linux": "vhdx size=60 from=qcow2", "windows-2": "<ComputerName>windows-2</ComputerName>"} {
		g.Expect(state[folder+`\`+disk+".vhdx"]).To(ContainSubstring(want))
	}
	password, err := guest.WindowsPassword(f.book)
	g.Expect(err).To(Succeed())
	g.Expect(fmt.Sprint(f.Calls(t), f.progress.String())).NotTo(ContainSubstring(password), "the password is on a command line or in the progress")

	machines, err := f.Connect(t.Context())
	g.Expect(err).To(Succeed())
	g.Expect(machines.Linux.Address).To(Equal("10.77.0.10"))
	g.Expect(machines.Windows).To(HaveLen(2))
	g.Expect(machines.Windows[1].(*windowsnode.Node).Check(t.Context())).To(Succeed())

	f.Eval(t, "$Fake.Host.FreeKiB = 0")
	NewWithT(t).Expect(f.Check(t.Context())).To(BeEmpty(), "the cluster is in its own way")
	f.Eval(t, "$Fake.Host.FreeKiB = 32GB / 1KB;"+f.vm("linux")+".State = 'Off'")
	// A down that removes nothing makes the next up run every step again.
	g.Expect(f.book.Unwind(t.Context(), func(context.Context, ledger.Resource) error { return os.ErrPermission }, io.Discard)).To(MatchError(ContainSubstring("permission")))
	g.Expect(f.up(t.Context())).To(Succeed())
	f.WantState(t, "after a second up", state)

	g.Expect(f.Remove(t.Context(), ledger.Resource{Kind: kindMachine, Name: "Bob's VM"})).To(MatchError(ContainSubstring("left alone")))
	g.Expect(f.Remove(t.Context(), ledger.Resource{Kind: kindFolder, Name: folder})).To(MatchError(ContainSubstring("still holds")))
	g.Expect(f.down(t.Context())).To(Succeed())
	f.wantBare(t, bare)
}

func prerequisites(t *testing.T, f *fixture) {
	const route = `$Fake.Routes += @{ DestinationPrefix = '%s'; InterfaceAlias = 'Ethernet0 2' }`
	for change, want := range map[string][]string{
		fmt.Sprintf(route, "10.0.0.0/8"):                                nil,
		fmt.Sprintf(route, "10.77.8.128/25"):                            {`routes 10.77.8.128/25 through "Ethernet0 2"`},
		"$Fake.Nats.Docker = '172.20.0.0/20'":                           {`"Docker", for 172.20.0.0/20, does not cover`},
		"$Fake.Host.Dns = @('127.0.0.1')":                               {"no IPv4 name server"},
		"$Fake.Host.FreeKiB = 9GB / 1KB; $Fake.Host.Processors = 2":     {"need 16 GiB of memory, and 9 GiB is free", "the host has 2"},
		`Write-FakeFile "` + windowsImage + `" '<html>'`:                {"Hyper-V cannot read"},
		"$Fake.Host.Integrity = 'S-1-16-8192'; $Fake.Host.Vmms = $null": {"not elevated", "Hyper-V role"},
		`Remove-Item "` + windowsImage + `"; Remove-Item 'C:\Virtual Machines' -Recurse; $Fake.Host.Vmms = 'Stopped'`: {
			"The folder C:/Virtual Machines/ does not exist", "The Windows image " + windowsImage + " does not exist", "Hyper-V role"},
	} {
		f.Reset(t)
		f.Eval(t, change)
		before := f.State(t)
		wantProblems(t, f.platform, want...)
		f.WantState(t, "after a check", before)
	}

	f.Reset(t)
	f.Eval(t, "Rename-Item function:qemu-img.exe global:hidden")
	wantProblems(t, f.platform, "qemu-img.exe")
	f.cfg.HyperV.LinuxImage = `C:\ubuntu.vhdx`
	wantProblems(t, f.platform, `The Linux image C:\ubuntu.vhdx does not exist`)
	f.Eval(t, "Rename-Item function:hidden global:qemu-img.exe")
	f.hostOS, f.cfg.HyperV.WindowsImage = "darwin", ""
	wantProblems(t, f.platform, "No Windows image", "this is darwin")
}

func wantProblems(t *testing.T, p *platform, want ...string) {
	t.Helper()
	g := NewWithT(t)
	got := p.Check(t.Context())
	g.Expect(got).To(HaveLen(len(want)))
	for i, problem := range got {
		g.Expect(problem.What).To(ContainSubstring(want[i]))
		g.Expect(problem.Fix).NotTo(BeEmpty())
	}
}

func unfitImages(t *testing.T, f *fixture) {
	g := NewWithT(t)
	for change, want := range map[string]string{
		"$Fake.Image.State = 'IMAGE_STATE_COMPLETE'":               "is not generalized (IMAGE_STATE_COMPLETE)",
		"$Fake.Image.Partitions = @('IFS')":                        "made for Generation 1",
		"$Web['https://images.test/noble/ubuntu.img'] = 'changed'": "has the SHA-256 checksum",
	} {
		f.Reset(t)
		f.Eval(t, change)
		bare := f.State(t)
		g.Expect(f.up(t.Context())).To(MatchError(ContainSubstring(want)))
		f.Want(t, "$Fake.Mounted; $Fake.Switches.Keys", ",Bob's switch")
		g.Expect(f.down(t.Context())).To(Succeed())
		f.wantBare(t, bare)
		g.Expect(f.book.Open()).To(Succeed())
	}
}

func sharedNATAndOwnImage(t *testing.T, f *fixture) {
	g := NewWithT(t)
	f.Eval(t, `$Fake.Nats["Bob's NAT"] = '10.0.0.0/8'; Write-FakeFile C:\ubuntu.vhdx 'vhdx size=100'`)
	bare := f.State(t)
	f.cfg.CNI.Name = config.Antrea
	f.cfg.HyperV.LinuxImage, f.cfg.HyperV.LinuxImageSHA256 = `C:\ubuntu.vhdx`, strings.Repeat("0", 64)
	wantProblems(t, f.platform)
	g.Expect(f.up(t.Context())).To(MatchError(ContainSubstring("does not have the checksum")))
	f.cfg.HyperV.LinuxImageSHA256 = f.Eval(t, "Get-FakeSha256 'vhdx size=100'")
	g.Expect(f.up(t.Context())).To(Succeed())
	f.Want(t, "$Fake.Nats.Keys; Read-FakeFile "+f.vm("linux")+".Disk;"+f.vm("windows-1")+".SecureBoot", "Bob's NAT,vhdx size=100,Off")
	g.Expect(f.down(t.Context())).To(Succeed())
	f.wantBare(t, bare)
}

func guestThatFails(t *testing.T, f *fixture) {
	g := NewWithT(t)
	const answers, setup = `C:\Windows\Panther\unattend.xml`, `C:\Windows\Setup\State\State.ini`
	g.Expect(f.up(t.Context())).To(Succeed())
	initialize := func() error {
		return initializeGuest.Do(t.Context(), f.direct(f.windowsVMs()[0]), struct{ Address netip.Addr }{f.cfg.Network.WindowsAddress(0)})
	}
	f.Eval(t, "Write-FakeFile "+answers+" secret; Write-FakeFile "+setup+" IMAGE_STATE_UNDEPLOYABLE")
	g.Expect(initialize()).To(MatchError(ContainSubstring("Windows Setup has not ended")))
	f.Want(t, "Test-FakeFile "+answers, "True")

	f.Eval(t, "Write-FakeFile "+setup+" IMAGE_STATE_COMPLETE; $Guests.Dhcp = $false;"+f.vm("windows-1")+".Remove('Lease')")
	g.Expect(initialize()).To(MatchError(ContainSubstring("has not got 10.77.0.21")))
	f.Want(t, "Test-FakeFile "+answers, "False")

	f.waits.Boot = time.Millisecond
	g.Expect(f.awaitSetup(t.Context(), f.windowsVMs()[0])).To(MatchError(ContainSubstring("vmconnect localhost " + f.prefix() + "-windows-1")))
}

// A kill can come after a resource is recorded and before it exists, or while a disk is mounted.
func downAfterAKill(t *testing.T, f *fixture) {
	g := NewWithT(t)
	bare := f.State(t)
	for _, step := range f.Steps() {
		g.Expect(f.book.Record(step.Creates...)).To(Succeed())
		for _, branch := range step.Parallel {
			g.Expect(f.book.Record(branch.Creates...)).To(Succeed())
		}
	}
	f.Eval(t, `$Fake.Mounted = '`+f.folder()+`\windows-1.partial.vhdx'; Write-FakeFile $Fake.Mounted vhdx`)
	g.Expect(f.down(t.Context())).To(Succeed())
	f.wantBare(t, bare)
}

func TestAFailureAtEachCallIsCuredByRunningAgain(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	f := newFixture(t, pwshtest.StartWindows(t, "testdata/host.ps1"))
	f.cfg.Windows.Workers = 1
	bare := f.State(t)
	var failed []string
	var eachStep func([]ledger.Step)
	eachStep = func(steps []ledger.Step) {
		for _, step := range steps {
			g.Expect(f.book.Record(step.Creates...)).To(Succeed())
			// The wait for Setup absorbs failures by design.
			if step.Run != nil && !strings.HasPrefix(step.Name, "Wait") {
				failed = append(failed, f.FailEachCall(t, func() error { return step.Run(t.Context()) })...)
			}
			eachStep(step.Parallel)
		}
	}
	eachStep(f.Steps())
	g.Expect(f.up(t.Context())).To(Succeed())
	battered, resources := f.State(t), f.book.Resources()
	for _, resource := range slices.Backward(resources) {
		failed = append(failed, f.FailEachCall(t, func() error { return f.Remove(t.Context(), resource) })...)
	}
	f.wantBare(t, bare)
	g.Expect(len(failed)).To(BeNumerically(">=", 30), "only these calls failed: %q", failed)

	g.Expect(f.book.Unwind(t.Context(), func(context.Context, ledger.Resource) error { return os.ErrPermission }, io.Discard)).To(MatchError(ContainSubstring("permission")))
	g.Expect(f.up(t.Context())).To(Succeed())
	clean := f.State(t)
	// A seed holds the time at which it was made.
	for _, state := range []map[string]string{battered, clean} {
		maps.DeleteFunc(state, func(key, _ string) bool { return strings.HasSuffix(key, "seed.iso") })
	}
	g.Expect(battered).To(BeComparableTo(clean))
}

func TestThePlanNamesEveryResourceAndNeedsNoHost(t *testing.T) {
	g := NewWithT(t)
	p := newPlatform(t)
	var plan strings.Builder
	g.Expect(ledger.Describe(&plan, p.Steps())).To(Succeed())
	got := regexp.MustCompile(`\+ .*`).FindAllString(strings.ReplaceAll(plan.String(), p.book.ID(), "ID"), -1)
	want := []string{
		`+ folder C:\Virtual Machines\demo-ID`, "+ switch demo-ID", "+ NAT demo-ID", "+ route 10.77.8.0/24 on demo-ID",
		"+ virtual machine demo-ID-linux", "+ virtual machine demo-ID-windows-1", "+ virtual machine demo-ID-windows-2",
	}
	g.Expect(got).To(BeComparableTo(want))
}
