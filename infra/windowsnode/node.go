// Package windowsnode turns a bare Windows Server machine into a worker of a kubeadm cluster.
// The same scripts run over SSH, PowerShell Direct and Azure's Run Command.
package windowsnode

import (
	"context"
	// Image digests cannot be parsed unless their hash is linked in.
	_ "crypto/sha256"
	"fmt"
	"net/netip"
	"time"

	"github.com/distribution/reference"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

// Waits bound the work on a node.
type Waits struct {
	// Boot is how long a machine may take to answer, at first and after a restart.
	Boot time.Duration
	// Poll is the pause between attempts to reach it.
	Poll time.Duration
	// Attempt ends an attempt that hangs, as one made during a boot can.
	Attempt time.Duration
	// Script is how long one script may take.
	Script time.Duration
	// Pull is how long one image may take.
	Pull time.Duration
}

// DefaultWaits suit a slow disk and a slow registry.
func DefaultWaits() Waits {
	return Waits{Boot: 20 * time.Minute, Poll: 10 * time.Second, Attempt: 6 * time.Minute, Script: 30 * time.Minute, Pull: time.Hour}
}

// Node is a Windows machine. Each method can be called again after a failure or a success.
type Node struct {
	Waits Waits

	cfg     *config.Config
	name    string
	address netip.Addr
	shell   powershell.Shell
}

var _ provision.Worker = (*Node)(nil)

// New returns the node that a shell leads to. The shell may be a Restarter too.
func New(cfg *config.Config, name string, address netip.Addr, shell powershell.Shell) *Node {
	return &Node{Waits: DefaultWaits(), cfg: cfg, name: name, address: address, shell: shell}
}

// OverSSH returns the node that an administrator's SSH login leads to.
func OverSSH(cfg *config.Config, name string, address netip.Addr, ssh *remote.SSH) *Node {
	ssh.Windows = true
	return New(cfg, name, address, powershell.On(ssh))
}

// Name is the node's name.
func (n *Node) Name() string { return n.name }

// Address is the node's address.
func (n *Node) Address() netip.Addr { return n.address }

// Reach adds the control plane's hosts entry and the route, if any, then connects to the API server by name.
// Calling it after the CNI has started brings back a route that was lost with the old adapter.
func (n *Node) Reach(ctx context.Context, join provision.Join) error {
	target := controlPlane{NodeAddress: n.address, Name: join.ControlPlaneName, Address: join.ControlPlaneAddress, Port: provision.APIServerPort}
	if join.Route != nil {
		target.Destination, target.Gateway = join.Route.Destination, join.Route.Gateway
	}
	return n.do(ctx, "reaching the control plane", n.Waits.Script, func(ctx context.Context) error {
		return connectControlPlane.Do(ctx, n.shell, target)
	})
}

// Join runs kubeadm join, unless the machine has joined this cluster already.
func (n *Node) Join(ctx context.Context, join provision.Join) error {
	return n.do(ctx, "joining the cluster", n.Waits.Script, func(ctx context.Context) error {
		return joinCluster.Do(ctx, n.shell, membership{join.CACertHash, join.KubeadmConfig(n.name, CRISocket), CRISocket}, join.Token)
	})
}

// Pull fetches the images that the node lacks.
func (n *Node) Pull(ctx context.Context, images []string) error {
	for _, image := range images {
		err := n.do(ctx, "pulling "+image, n.Waits.Pull, func(ctx context.Context) error {
			full, err := reference.ParseDockerRef(image)
			if err != nil {
				return err
			}
			return saveImage.Do(ctx, n.shell, struct{ Image string }{full.String()})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Logs returns the last lines that the kubelet and containerd wrote, by program.
func (n *Node) Logs(ctx context.Context) (map[string][]string, error) {
	return getLog.Run(ctx, n.shell, none{})
}

// Reset takes the machine out of the cluster. It leaves alone a machine that Prepare has not changed.
func (n *Node) Reset(ctx context.Context) error {
	return n.do(ctx, "leaving the cluster", n.Waits.Script, func(ctx context.Context) error {
		return resetNode.Do(ctx, n.shell, struct{ CriSocket string }{CRISocket})
	})
}

func (n *Node) do(ctx context.Context, doing string, limit time.Duration, work func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch err := work(limited); {
	case err == nil:
		return nil
	case limited.Err() != nil && ctx.Err() == nil:
		return fmt.Errorf("%s on %s: not done after %s: %w", doing, n.name, limit, err)
	default:
		return fmt.Errorf("%s on %s: %w", doing, n.name, err)
	}
}
