package kind

import (
	"context"
	"io"
	"os/exec"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

// The waits of provisioning.
const (
	pollInterval = time.Second
	// bootWait is for a new Linux VM to accept SSH.
	bootWait = 10 * time.Minute
	// hostWait is for a script on the Docker host, which may install Docker or pull the node image.
	hostWait = 30 * time.Minute
	// checkWait is for one question about a prerequisite.
	checkWait = 30 * time.Second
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

// The kinds of resource that this package records.
const (
	networkKind  = "Docker network"
	firewallKind = "firewall rules for"
	clusterKind  = "kind cluster"
	workerKind   = "node on the machine"
)

// build is one pass over a cluster's steps, or over their undoing. Early steps fill in what later ones use.
type build struct {
	cfg      *config.Config
	book     *ledger.Ledger
	progress io.Writer
	platform provision.Platform
	addons   []*addons.Choice
	prePull  []string
	// onVM is true if the platform makes the machines, so that removing them removes the cluster too.
	onVM bool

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
	if b.onVM = p.options.Platform != nil; b.onVM {
		b.platform = p.options.Platform(cfg, book)
	} else {
		b.platform = newOwnMachines(cfg, book, p.options.Reach)
	}
	return b
}

func (b *build) steps() []ledger.Step {
	steps := append(b.platform.Steps(), ledger.Step{Name: "Connect to the machines", Always: true, Run: b.connect})
	if b.onVM {
		steps = append(steps, ledger.Step{ID: "docker", Name: "Install Docker on the Linux VM", Run: b.installDocker})
	}
	steps = append(steps,
		ledger.Step{
			ID:      "kind/network",
			Name:    "Create the routed network " + b.cfg.Network.Kind.String(),
			Creates: []ledger.Resource{{Kind: networkKind, Name: b.cfg.Name}},
			Run:     b.createNetwork,
		},
		ledger.Step{
			Name:    "Let the Windows machines reach that network untranslated",
			Creates: []ledger.Resource{{Kind: firewallKind, Name: b.cfg.Name}},
			// The rules do not outlast a reboot of the host.
			Always: true,
			Run:    func(ctx context.Context) error { return b.firewall(ctx, "add") },
		},
		ledger.Step{Name: "Make the nodes", Parallel: append([]ledger.Step{b.clusterStep()}, b.forEachWorker(b.prepareStep)...)},
		ledger.Step{Name: "Write the kubeconfig", Always: true, Run: b.openAccess},
		ledger.Step{ID: "kind/revoke-token", Name: "Revoke kind's well-known bootstrap token", Run: b.revokeKindToken},
	)
	if len(b.workerNames()) > 0 {
		steps = append(steps,
			ledger.Step{Name: "Check the underlay", Parallel: b.forEachWorker(b.underlayStep)},
			ledger.Step{Name: "Join the Windows machines", Parallel: b.forEachWorker(b.joinStep)},
		)
	}
	for _, choice := range b.addons {
		steps = append(steps, ledger.Step{
			ID: "addon/" + choice.Name, Name: "Install " + choice.Name,
			Run: func(ctx context.Context) error { return b.install(ctx, choice) },
		})
	}
	if len(b.workerNames()) > 0 && len(b.prePull) > 0 {
		steps = append(steps, ledger.Step{Name: "Pull the suites' images", Parallel: b.forEachWorker(b.pullStep)})
	}
	return append(steps, ledger.Step{ID: "nodes-ready", Name: "Wait for every node to be Ready", Run: b.awaitNodes})
}

func (b *build) check(ctx context.Context) []infra.Problem {
	problems := b.platform.Check(ctx)
	if _, err := exec.LookPath("ssh"); err != nil && b.onVM {
		problems = append(problems, infra.Problem{
			What: "there is no ssh on PATH, through which probes from outside the cluster run",
			Fix:  "Install OpenSSH's client. On Windows: Add-WindowsCapability -Online -Name OpenSSH.Client~~~~0.0.1.0",
		})
	}
	return problems
}

func (b *build) remove(ctx context.Context, resource ledger.Resource) error {
	var removeHere func(context.Context) error
	switch resource.Kind {
	case networkKind:
		removeHere = b.removeNetwork
	case firewallKind:
		removeHere = func(ctx context.Context) error { return b.firewall(ctx, "remove") }
	case clusterKind:
		removeHere = b.removeNodes
	default:
		return b.platform.Remove(ctx, resource)
	}
	if b.onVM {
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
