package builder

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/docker"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/internal/setupfailure"
)

// The waits of provisioning.
const (
	pollInterval = time.Second
	// bootWait is for a new Linux VM to accept SSH.
	bootWait = 10 * time.Minute
	// hostWait is for a script on the Docker host, which may install Docker or pull the node image.
	hostWait = 30 * time.Minute
	// apiWait is for the API server to answer, and for a joined node to appear in it.
	apiWait = 3 * time.Minute
	// addonWait is for one add-on, whose Windows pods download much.
	addonWait = 20 * time.Minute
	// readyWait is for all nodes to be Ready once the CNI runs.
	readyWait = 5 * time.Minute
	// tokenLifetime covers one join.
	tokenLifetime = time.Hour
	// routeRepairInterval is how often a route that a CNI may have dropped is put back.
	routeRepairInterval = 20 * time.Second
)

const firewallKind = "firewall rules for"

// build is one pass over a cluster's steps, or over their undoing. Early steps fill in what later ones use.
type build struct {
	cfg      *config.Config
	book     *ledger.Ledger
	progress io.Writer
	platform provision.Platform
	addons   []*addons.Choice
	prePull  []string
	provision.Layout

	machines *provision.Machines
	// host runs Docker.
	host   remote.Machine
	access access
}

func (p *Provider) newBuild(cfg *config.Config, book *ledger.Ledger) *build {
	b := &build{cfg: cfg, book: book, progress: p.options.Progress, addons: addons.Choose(cfg), prePull: cfg.Images.PrePull, host: remote.Local{}}
	if len(b.prePull) == 0 {
		b.prePull = p.options.SuiteImages
	}
	b.platform = p.options.Platform(cfg, book)
	b.Layout = b.platform.Layout()
	return b
}

// phase is some steps, whose failure has a row of its own in the reports.
type phase struct {
	stage setupfailure.Stage
	steps []ledger.Step
}

func (b *build) phases() []phase {
	installs := make([]ledger.Step, len(b.addons))
	for i, choice := range b.addons {
		installs[i] = ledger.Step{
			ID: "addon/" + choice.Name, Name: "Install " + choice.Name,
			Run: func(ctx context.Context) error { return b.install(ctx, choice) },
		}
	}
	var joins, pulls []ledger.Step
	if len(b.Workers) > 0 {
		joins = []ledger.Step{
			{Name: "Check the underlay", Parallel: b.forEachWorker(b.underlayStep)},
			{Name: "Join the Windows machines", Parallel: b.forEachWorker(b.joinStep)},
		}
	}
	if len(b.Workers) > 0 && len(b.prePull) > 0 {
		pulls = []ledger.Step{{Name: "Pull the suites' images", Parallel: b.forEachWorker(b.pullStep)}}
	}
	return []phase{
		{setupfailure.Machines, b.machineSteps()},
		{setupfailure.Nodes, append(b.nodeSteps(), joins...)},
		{setupfailure.CNI, installs[:1]},
		{setupfailure.AddOns, append(installs[1:], pulls...)},
		{setupfailure.Ready, []ledger.Step{{ID: "nodes-ready", Name: "Wait for every node to be Ready", Run: b.awaitNodes}}},
	}
}

func (b *build) steps() (steps []ledger.Step) {
	for _, phase := range b.phases() {
		steps = append(steps, phase.steps...)
	}
	return steps
}

func (b *build) machineSteps() []ledger.Step {
	steps := append(b.platform.Steps(), ledger.Step{Name: "Connect to the machines", Always: true, Run: b.connect})
	if b.DockerOnVM {
		steps = append(steps, ledger.Step{ID: "docker", Name: "Install Docker on the Linux VM", Run: b.installDocker})
	}
	return append(steps,
		ledger.Step{
			ID:      "kind/network",
			Name:    "Create the routed network " + b.cfg.Network.Kind.String(),
			Creates: []ledger.Resource{{Kind: docker.NetworkKind, Name: b.cfg.Name}},
			Run:     b.createNetwork,
		},
		ledger.Step{
			Name:    "Let the Windows machines reach that network untranslated",
			Creates: []ledger.Resource{{Kind: firewallKind, Name: b.cfg.Name}},
			// The rules do not outlast a reboot of the host.
			Always: true,
			Run:    func(ctx context.Context) error { return b.firewall(ctx, "add") },
		},
	)
}

func (b *build) nodeSteps() []ledger.Step {
	return []ledger.Step{
		{Name: "Make the nodes", Parallel: append([]ledger.Step{b.clusterStep()}, b.forEachWorker(b.prepareStep)...)},
		{Name: "Write the kubeconfig", Always: true, Run: b.openAccess},
		{ID: "kind/revoke-token", Name: "Revoke kind's well-known bootstrap token", Run: b.revokeKindToken},
	}
}

// run examines a failure while the cluster and the tunnel to it are still there.
func (b *build) run(ctx context.Context) error {
	for _, phase := range b.phases() {
		if err := b.book.Run(ctx, phase.steps, b.progress); err != nil {
			if ctx.Err() != nil {
				return err
			}
			fmt.Fprintln(b.progress, "Looking for the cause ...")
			return setupfailure.Examine(ctx, phase.stage, err, b.access.cluster, b.windowsLogs(ctx))
		}
	}
	return nil
}

func (b *build) remove(ctx context.Context, resource ledger.Resource) error {
	var removeHere func(context.Context) error
	switch resource.Kind {
	case docker.NetworkKind:
		removeHere = b.removeNetwork
	case firewallKind:
		removeHere = func(ctx context.Context) error { return b.firewall(ctx, "remove") }
	case docker.ClusterKind:
		removeHere = b.removeNodes
	default:
		return b.platform.Remove(ctx, resource)
	}
	if b.DockerOnVM {
		return nil
	}
	return removeHere(ctx)
}

func (b *build) close() {
	b.access.close()
	if b.machines != nil && b.machines.Linux != nil {
		b.machines.Linux.Close()
	}
}
