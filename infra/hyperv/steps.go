package hyperv

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/windowsnode"
)

const gibibyte = 1 << 30

// vm is a virtual machine of the cluster. Its name is the short one, which the guest has.
type vm struct {
	name    string
	address netip.Addr
	size    config.VMSize
	windows bool
}

func (p *platform) linuxVM() vm {
	return vm{name: "linux", address: p.cfg.Network.LinuxHost(), size: p.cfg.HyperV.Linux}
}

func (p *platform) windowsVMs() []vm {
	vms := make([]vm, p.cfg.Windows.Workers)
	for i := range vms {
		vms[i] = vm{name: p.cfg.WindowsName(i), address: p.cfg.Network.WindowsAddress(i), size: p.cfg.HyperV.Windows, windows: true}
	}
	return vms
}

func (p *platform) allVMs() []vm { return append([]vm{p.linuxVM()}, p.windowsVMs()...) }

func (p *platform) vmName(v vm) string   { return p.prefix() + "-" + v.name }
func (p *platform) diskPath(v vm) string { return p.folder() + `\` + v.name + ".vhdx" }
func (p *platform) seedPath() string     { return p.folder() + `\seed.iso` }

// Steps implements provision.Platform.
func (p *platform) Steps() []ledger.Step {
	starts := ledger.Step{Name: "Start the VMs"}
	for _, v := range p.allVMs() {
		starts.Parallel = append(starts.Parallel, p.startStep(v))
	}
	setups := ledger.Step{Name: "Wait for Windows Setup"}
	for _, v := range p.windowsVMs() {
		setups.Parallel = append(setups.Parallel, ledger.Step{
			ID:   "hyperv/setup/" + v.name,
			Name: "Wait for Windows Setup on " + v.name,
			Run:  func(ctx context.Context) error { return p.awaitSetup(ctx, v) },
		})
	}
	// The disks come first, so that an unfit image is found before the host's network is changed.
	return []ledger.Step{p.disksStep(), p.networkStep(), starts, p.routerStep(), setups}
}

func (p *platform) disksStep() ledger.Step {
	return ledger.Step{
		ID:      "hyperv/folder",
		Name:    "Create the folder of the VMs",
		Creates: []ledger.Resource{{Kind: kindFolder, Name: p.folder()}},
		Run: p.limited(func(ctx context.Context) error {
			return newClusterFolder.Do(ctx, p.host, struct{ Path string }{p.folder()})
		}),
		Parallel: []ledger.Step{
			{ID: "hyperv/linux-disk", Name: "Make the Linux VM's disk and cloud-init seed", Run: p.limited(p.makeLinuxDisk)},
			{ID: "hyperv/windows-disks", Name: "Make the Windows VMs' disks and answer files", Run: p.limited(p.makeWindowsDisks)},
		},
	}
}

func (p *platform) networkStep() ledger.Step {
	plan, name := p.cfg.Network, p.prefix()
	return ledger.Step{
		ID:   "hyperv/network",
		Name: fmt.Sprintf("Create the network %s, with the host at %s", plan.Linux, plan.Gateway()),
		Creates: []ledger.Resource{
			{Kind: kindSwitch, Name: name},
			{Kind: kindNAT, Name: name},
			{Kind: kindRoute, Name: plan.Kind.String() + routeSeparator + name},
		},
		Run: p.limited(func(ctx context.Context) error {
			return newNetwork.Do(ctx, p.host, network{
				Name: name, Subnet: plan.Linux, HostAddress: plan.Gateway(), KindNetwork: plan.Kind, LinuxAddress: plan.LinuxHost(),
			})
		}),
	}
}

func (p *platform) startStep(v vm) ledger.Step {
	settings := machine{
		Name:        p.vmName(v),
		Folder:      p.folder(),
		Disk:        p.diskPath(v),
		SwitchName:  p.prefix(),
		CPUs:        v.size.CPUs,
		MemoryBytes: int64(v.size.MemoryGiB) * gibibyte,
		MacAddress:  strings.ReplaceAll(macAddress(v.address).String(), ":", ""),
		MacSpoofing: v.windows,
		SecureBoot:  v.windows && !windowsnode.NeedsTestSigning(p.cfg),
	}
	if !v.windows {
		settings.SeedPath = p.seedPath()
	}
	return ledger.Step{
		Name:    fmt.Sprintf("Start the VM %s at %s (%d CPUs, %d GiB)", v.name, v.address, v.size.CPUs, v.size.MemoryGiB),
		Creates: []ledger.Resource{{Kind: kindMachine, Name: settings.Name}},
		// The host may have restarted since the last up.
		Always: true,
		Run:    p.limited(func(ctx context.Context) error { return startMachine.Do(ctx, p.host, settings) }),
	}
}
