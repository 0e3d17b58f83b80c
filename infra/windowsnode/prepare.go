package windowsnode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

// maxRestarts allows for features that finish installing only at a second start.
const maxRestarts = 3

// Restarter is a shell whose machine must be restarted from outside, since a script that did it would lose its reply.
type Restarter interface {
	Restart(ctx context.Context) error
}

// Check tells why the machine cannot become this node, if it cannot. It changes nothing, and does not wait for a boot.
func (n *Node) Check(ctx context.Context) error {
	return n.do(ctx, "checking Windows", n.Waits.Attempt, func(ctx context.Context) error {
		found, err := getMachine.Run(ctx, n.shell, none{})
		if err != nil {
			return err
		}
		return n.accept(found)
	})
}

// Prepare installs what a node needs, and finishes every restart.
func (n *Node) Prepare(ctx context.Context) error {
	runtime, err := containerdSettings(n.cfg)
	if err != nil {
		return err
	}
	found, err := n.awaitBoot(ctx, "")
	if err != nil {
		return err
	}
	if err := n.accept(found); err != nil {
		return fmt.Errorf("checking Windows on %s: %w", n.name, err)
	}
	if err := n.installFeatures(ctx); err != nil {
		return err
	}
	if err := n.do(ctx, "installing containerd", n.Waits.Script, func(ctx context.Context) error {
		return installContainerd.Do(ctx, n.shell, runtime)
	}); err != nil {
		return err
	}
	if err := n.do(ctx, "installing the kubelet", n.Waits.Script, func(ctx context.Context) error {
		return installKubelet.Do(ctx, n.shell, kubelet{kubernetesURL(n.cfg), KubeletFlags(n.name, n.address)})
	}); err != nil {
		return err
	}
	return n.do(ctx, "opening the firewall", n.Waits.Script, func(ctx context.Context) error {
		return openFirewall.Do(ctx, n.shell, firewallSettings(n.cfg))
	})
}

func (n *Node) accept(found machine) error {
	wanted := n.cfg.Windows.Version
	switch {
	case !found.Server:
		return fmt.Errorf("it runs %q, and a node needs Windows Server", found.Caption)
	case found.Build != releases[wanted].build:
		return fmt.Errorf("it runs %q (build %d), but windows.version is %s (build %d): change one of the two",
			found.Caption, found.Build, wanted, releases[wanted].build)
	case !slices.Contains(found.Addresses, n.address.String()):
		return fmt.Errorf("no adapter has the address %s, only %s: a node must be reached with no NAT", n.address, strings.Join(found.Addresses, ", "))
	case n.cfg.CNI.Name == config.Calico && found.Revision > 0 && found.Revision < releases[wanted].revisionForCalico:
		return fmt.Errorf("it runs build %d.%d, and Calico needs %[1]d.%[3]d or later: install a cumulative update", found.Build, found.Revision, releases[wanted].revisionForCalico)
	case n.cfg.CNI.Name == config.Calico && len(found.Primary) > 0 && !slices.Contains(found.Primary, n.address.String()):
		return fmt.Errorf("Calico would take the adapter with the default route, which has %s and not %s: move the route, or use that address",
			strings.Join(found.Primary, ", "), n.address)
	case found.ForeignKubelet:
		return errors.New("it has a kubelet that hybrid-e2e did not install: if its cluster is gone, run `kubeadm reset` and `sc.exe delete kubelet` there")
	}
	return nil
}

func (n *Node) installFeatures(ctx context.Context) error {
	wanted := features{OpenVSwitch: NeedsTestSigning(n.cfg), Overrides: releases[n.cfg.Windows.Version].overrides}
	for restarts := 0; ; restarts++ {
		var need restartNeed
		err := n.do(ctx, "installing features", n.Waits.Script, func(ctx context.Context) (err error) {
			if need, err = installFeatures.Run(ctx, n.shell, wanted); err == nil && need.Restart && restarts == maxRestarts {
				return fmt.Errorf(`they still need a restart after %d: see C:\Windows\Logs\CBS\CBS.log`, maxRestarts)
			}
			return err
		})
		if err != nil || !need.Restart {
			return err
		}
		if err := n.do(ctx, "restarting Windows", n.Waits.Boot, n.restart); err != nil {
			return err
		}
		if _, err := n.awaitBoot(ctx, need.BootTime); err != nil {
			return err
		}
	}
}

func (n *Node) restart(ctx context.Context) error {
	if outside, ok := n.shell.(Restarter); ok {
		return outside.Restart(ctx)
	}
	return restartMachine.Do(ctx, n.shell, none{})
}

// awaitBoot waits until the machine answers with a boot time other than the given one, since it
// goes on answering for a while after a restart has begun.
func (n *Node) awaitBoot(ctx context.Context, earlier string) (found machine, err error) {
	err = n.do(ctx, "waiting for Windows", n.Waits.Boot, func(ctx context.Context) error {
		return retry.Until(ctx, n.Waits.Poll, func() (err error) {
			ctx, cancel := context.WithTimeout(ctx, n.Waits.Attempt)
			defer cancel()
			switch found, err = getMachine.Run(ctx, n.shell, none{}); {
			case errors.Is(err, remote.ErrHostKey):
				return retry.Permanent(err)
			case err == nil && found.BootTime == earlier:
				return errors.New("it has not restarted")
			case err == nil && earlier != "" && !slices.Contains(found.Addresses, n.address.String()):
				return fmt.Errorf("it has not got its address, %s, back", n.address)
			}
			return err
		})
	})
	return found, err
}
