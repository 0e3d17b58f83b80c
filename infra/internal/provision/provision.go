// Package provision is the seam between a platform, which makes machines, and the builder, which makes a cluster of them.
package provision

import (
	"context"
	"net/netip"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

// Problem is a missing prerequisite.
type Problem = infra.Problem

// Platform makes the machines of a cluster and the network between them.
type Platform interface {
	// Layout describes the machines before they exist.
	Layout() Layout
	// Check lists every missing prerequisite and changes nothing. What the ledger records is no obstacle.
	Check(ctx context.Context) []Problem
	// Steps make the machines. Nothing is touched until a step runs.
	Steps() []ledger.Step
	// Connect returns the machines that Steps made, in this process or an earlier one.
	Connect(ctx context.Context) (*Machines, error)
	// Remove removes a resource that one of Steps recorded. One that does not exist is no error.
	Remove(ctx context.Context, resource ledger.Resource) error
}

// Machines are what a platform hands over.
type Machines struct {
	// Linux runs Ubuntu, and its user has sudo without a password. If nil, Docker runs on this machine.
	Linux   *remote.SSH
	Windows []Worker
}

// Worker is a machine outside kind that becomes a node. Each method can be called again after a failure or a success.
type Worker interface {
	// Name is the node's name.
	Name() string
	// Address is the node's address.
	Address() netip.Addr
	// Prepare installs what a node needs, and finishes every reboot.
	Prepare(ctx context.Context) error
	// Reach adds the control plane's hosts entry and the route, if any, then connects to the API server by name.
	// The join has no token yet.
	Reach(ctx context.Context, join Join) error
	// Join runs kubeadm join, unless the machine has joined this cluster already.
	Join(ctx context.Context, join Join) error
	// Pull fetches images ahead of the tests.
	Pull(ctx context.Context, images []string) error
	// Logs returns the last lines that the kubelet and containerd wrote, by program.
	Logs(ctx context.Context) (map[string][]string, error)
}
