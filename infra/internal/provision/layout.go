package provision

import (
	"net/netip"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
)

// Layout is how a platform's machines are arranged.
type Layout struct {
	// DockerOnVM is true if kind runs on Machines.Linux, which is also the router of the Windows machines.
	// Otherwise kind runs on this machine.
	DockerOnVM bool
	// InCloud is true if the machines are billed, and cannot reach this machine's proxy.
	InCloud bool
	Workers []PlannedWorker
	// Peers are the ranges from which the Windows machines connect.
	Peers []netip.Prefix
}

// PlannedWorker is one of Machines.Windows.
type PlannedWorker struct {
	Name string
	// Route, if set, is one that the machine needs to reach kind.
	Route *Route
	// Undo is recorded before the machine is changed, if removing the cluster does not remove the machine.
	Undo []ledger.Resource
}

// VMs is the layout of a platform that makes one Linux VM and the configuration's Windows VMs.
func VMs(cfg *config.Config) Layout {
	layout := Layout{DockerOnVM: true, Peers: []netip.Prefix{cfg.Network.Underlay}}
	for i := range cfg.Windows.Workers {
		layout.Workers = append(layout.Workers, PlannedWorker{Name: cfg.WindowsName(i)})
	}
	return layout
}
