// Package kind is the platform that makes no machine: it has this machine's Docker, and the user's Windows machines.
package kind

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/docker"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/infra/windowsnode"
)

const (
	workerKind = "node on the machine"
	// checkWait is for one question about a prerequisite.
	checkWait = 30 * time.Second
	// sudoRenewal is well within the five minutes for which sudo remembers a password.
	sudoRenewal = time.Minute
)

// renewingSudo lasts as long as the process, since the firewall's chains are removed hours after they were made.
var renewingSudo sync.Once

type ownMachines struct {
	cfg  *config.Config
	book *ledger.Ledger
	// reach is nil for SSH.
	reach func(config.Machine) provision.Worker
}

// New returns the platform. If reach is set, it replaces SSH as the way to a Windows machine.
func New(reach func(config.Machine) provision.Worker) func(*config.Config, *ledger.Ledger) provision.Platform {
	return func(cfg *config.Config, book *ledger.Ledger) provision.Platform {
		return &ownMachines{cfg, book, reach}
	}
}

func (o *ownMachines) Layout() (layout provision.Layout) {
	for _, machine := range o.cfg.Windows.Machines {
		worker := provision.PlannedWorker{Name: machine.Name, Undo: []ledger.Resource{{Kind: workerKind, Name: machine.Name}}}
		if machine.Gateway.IsValid() {
			worker.Route = &provision.Route{Destination: o.cfg.Network.Kind, Gateway: machine.Gateway}
		}
		layout.Workers = append(layout.Workers, worker)
		layout.Peers = append(layout.Peers, netip.PrefixFrom(machine.Address, machine.Address.BitLen()))
	}
	return layout
}

func (*ownMachines) Steps() []ledger.Step { return nil }

func (o *ownMachines) Connect(ctx context.Context) (*provision.Machines, error) {
	renewingSudo.Do(func() { go remote.RenewSudo(context.WithoutCancel(ctx), sudoRenewal) })
	machines := &provision.Machines{}
	for _, machine := range o.cfg.Windows.Machines {
		machines.Windows = append(machines.Windows, o.worker(machine))
	}
	return machines, nil
}

// Remove takes a machine out of the cluster. The programs that were installed on it stay.
func (o *ownMachines) Remove(ctx context.Context, resource ledger.Resource) error {
	index := slices.IndexFunc(o.cfg.Windows.Machines, func(m config.Machine) bool { return m.Name == resource.Name })
	if resource.Kind != workerKind || index < 0 {
		return errors.New("the configuration does not list it")
	}
	if worker, ok := o.worker(o.cfg.Windows.Machines[index]).(interface{ Reset(context.Context) error }); ok {
		return worker.Reset(ctx)
	}
	return nil
}

func (o *ownMachines) worker(machine config.Machine) provision.Worker {
	if o.reach != nil {
		return o.reach(machine)
	}
	return windowsnode.OverSSH(o.cfg, machine.Name, machine.Address, sshTo(machine))
}

func sshTo(machine config.Machine) *remote.SSH {
	return &remote.SSH{
		Address: net.JoinHostPort(machine.Address.String(), strconv.Itoa(machine.Port)),
		User:    machine.User, KeyFile: machine.KeyFile, KnownHostsFile: machine.KnownHostsFile, Windows: true,
	}
}

func (o *ownMachines) Check(ctx context.Context) []infra.Problem {
	problems := o.checkHost(ctx)
	if o.reach != nil {
		return problems
	}
	for _, machine := range o.cfg.Windows.Machines {
		// A node that has broken since it joined is for the suites to report.
		if o.book.Has(ledger.Resource{Kind: workerKind, Name: machine.Name}) {
			continue
		}
		login := sshTo(machine)
		if _, err := ask(ctx, login, remote.Cmd("hostname")); err != nil {
			problems = append(problems, infra.Problem{
				What: fmt.Sprintf("cannot log in to %s: %v", machine.Name, err),
				Fix:  `Start its OpenSSH server, and put the public key in C:\ProgramData\ssh\administrators_authorized_keys.`,
			})
		} else if err := windowsnode.OverSSH(o.cfg, machine.Name, machine.Address, login).Check(ctx); err != nil {
			problems = append(problems, infra.Problem{What: err.Error(), Fix: "Change that, or take it out of windows.machines."})
		}
		login.Close()
	}
	return problems
}

func (o *ownMachines) checkHost(ctx context.Context) []infra.Problem {
	if runtime.GOOS != "linux" {
		return []infra.Problem{{
			What: "the kind provider needs Docker Engine on Linux: elsewhere, containers are out of a Windows node's reach",
			Fix:  "Use --provider hyperv or azure, which run kind on a Linux VM.",
		}}
	}
	var problems []infra.Problem
	if engine, err := docker.Inspect(ctx, remote.Local{}); err != nil {
		problems = append(problems, infra.Problem{
			What: "no Docker engine answers: " + err.Error(),
			Fix:  "Install and start Docker Engine (https://docs.docker.com/engine/install/), and join the docker group.",
		})
	} else {
		hostname, _ := os.Hostname()
		problems = append(engine.Problems(hostname), o.checkNames(ctx)...)
	}
	if _, err := ask(ctx, remote.Local{}, remote.AsRoot("iptables", "--version")); err != nil {
		problems = append(problems, infra.Problem{
			What: "cannot run iptables as root, to let Windows machines reach kind's network: " + err.Error(),
			Fix:  "Install iptables. Then run `sudo -v` first, or run hybrid-e2e as root.",
		})
	}
	if _, err := os.Stat("/proc/sys/net/bridge"); err != nil && o.cfg.CNI.Name == config.Flannel {
		problems = append(problems, infra.Problem{What: "Flannel needs the kernel module br_netfilter", Fix: "sudo modprobe br_netfilter"})
	}
	if !o.book.Has(ledger.Resource{Kind: docker.NetworkKind, Name: o.cfg.Name}) {
		problems = append(problems, checkRangeIsFree(o.cfg.Network.Kind)...)
	}
	return problems
}

// checkNames refuses a network or cluster of our name that is someone else's.
func (o *ownMachines) checkNames(ctx context.Context) []infra.Problem {
	var problems []infra.Problem
	for _, namesake := range []struct {
		kind string
		list remote.Command
	}{
		{docker.NetworkKind, remote.Cmd("docker", "network", "ls", "--quiet", "--filter", "name=^"+o.cfg.Name+"$")},
		{docker.ClusterKind, remote.Cmd("docker", "ps", "--all", "--quiet", "--filter", "label="+docker.ClusterLabel+"="+o.cfg.Name)},
	} {
		resource := ledger.Resource{Kind: namesake.kind, Name: o.cfg.Name}
		if found, _ := ask(ctx, remote.Local{}, namesake.list); found != "" && !o.book.Has(resource) {
			problems = append(problems, infra.Problem{What: "the " + resource.String() + " exists, and is not in hybrid-e2e's record", Fix: "Choose another --name, or remove it yourself."})
		}
	}
	return problems
}

func checkRangeIsFree(wanted netip.Prefix) []infra.Problem {
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if taken, err := netip.ParsePrefix(address.String()); err == nil && taken.Overlaps(wanted) {
			return []infra.Problem{{
				What: fmt.Sprintf("network.kind, %s, overlaps this machine's address %s", wanted, taken),
				Fix:  "Set network.underlay to a range that is free here.",
			}}
		}
	}
	return nil
}

func ask(ctx context.Context, machine remote.Machine, question remote.Command) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, checkWait)
	defer cancel()
	out, err := machine.Run(ctx, question)
	return strings.TrimSpace(string(out)), err
}
