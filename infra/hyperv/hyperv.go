// Package hyperv makes a cluster's machines on the Hyper-V host on which it runs.
//
// All VMs share an internal switch behind the host's NAT. The Linux VM runs kind, and is the Windows VMs'
// DHCP server and gateway: a CNI moves a node's address to a new adapter, which a lease survives and a
// static address or route may not.
package hyperv

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"runtime"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/guest"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/infra/windowsnode"
)

// The kinds of resource, as the ledger and Remove-Resource.ps1 know them.
const (
	kindFolder  = "folder"
	kindSwitch  = "switch"
	kindNAT     = "NAT"
	kindRoute   = "route"
	kindMachine = "virtual machine"
)

// routeSeparator stands between the destination and the switch in the name of a route.
const routeSeparator = " on "

type platform struct {
	cfg   *config.Config
	book  *ledger.Ledger
	waits windowsnode.Waits

	// hostOS, host and onLinux are the ways to the outside.
	hostOS  string
	host    powershell.Shell
	onLinux func(ctx context.Context, command remote.Command) error
}

// New returns the platform of a complete configuration. It touches nothing.
func New(cfg *config.Config, book *ledger.Ledger) provision.Platform {
	p := &platform{cfg: cfg, book: book, waits: windowsnode.DefaultWaits(), hostOS: runtime.GOOS, host: powershell.On(remote.Local{})}
	p.onLinux = p.overSSH
	return p
}

// prefix begins the name of all that is made. The ledger's random id in it is what makes a thing ours.
func (p *platform) prefix() string { return p.cfg.Name + "-" + p.book.ID() }

// folder is built by hand, since a plan may be printed on another system.
func (p *platform) folder() string {
	return strings.TrimRight(strings.ReplaceAll(p.cfg.HyperV.Directory, "/", `\`), `\`) + `\` + p.prefix()
}

// macAddress is a locally administered address that ends in the VM's IP address.
func macAddress(address netip.Addr) net.HardwareAddr {
	return append(net.HardwareAddr{0x02, 0x00}, address.AsSlice()...)
}

// Connect implements provision.Platform.
func (p *platform) Connect(context.Context) (*provision.Machines, error) {
	linux, err := guest.Login(p.book, p.cfg.Network.LinuxHost().String())
	if err != nil {
		return nil, err
	}
	machines := &provision.Machines{Linux: linux}
	for _, vm := range p.windowsVMs() {
		node := windowsnode.New(p.cfg, vm.name, vm.address, p.direct(vm))
		node.Waits = p.waits
		machines.Windows = append(machines.Windows, node)
	}
	return machines, nil
}

// Remove implements provision.Platform.
func (p *platform) Remove(ctx context.Context, resource ledger.Resource) error {
	if !strings.Contains(resource.Name, "-"+p.book.ID()) {
		return fmt.Errorf("its name lacks this cluster's id, %s, so it is left alone", p.book.ID())
	}
	what := removal{Kind: resource.Kind, Name: resource.Name}
	if resource.Kind == kindRoute {
		what.Destination, what.Name, _ = strings.Cut(resource.Name, routeSeparator)
	}
	return p.limited(func(ctx context.Context) error { return removeResource.Do(ctx, p.host, what) })(ctx)
}

// limited ends work on the host that has hung.
func (p *platform) limited(work func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, p.waits.Script)
		defer cancel()
		return work(ctx)
	}
}

// Layout implements provision.Platform.
func (p *platform) Layout() provision.Layout { return provision.VMs(p.cfg) }
