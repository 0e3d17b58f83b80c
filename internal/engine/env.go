package engine

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Disruption is what the user and the provider allow, and what has come of it. All rounds of a run share one.
type Disruption struct {
	// Nodes, if set, are the only ones on which anything is restarted.
	Nodes []string
	// MaxOutage, if set, fails a path that is down for longer.
	MaxOutage time.Duration
	// During and RestartNode are given if their Run is set.
	During, RestartNode Command
	// RestartHNS allows the restart of HNS.
	RestartHNS bool

	Pinned bool
	// AgentPods are the pods that the plan lists for each node. No pod of another DaemonSet is deleted.
	AgentPods map[string][]corev1.Pod
	// Unrecovered names the spec that first left the cluster broken.
	Unrecovered string
}

// Command is something that runs beside the harness, for one node or for none.
type Command struct {
	Shown string
	Run   func(ctx context.Context, node string) error
}

// Env is all that specs know of the world. It says nothing of the provider.
type Env struct {
	*fixtures.Set
	Capabilities cluster.Capabilities
	Features     Features
	// Denied holds what the user may not do, of all that the specs need.
	Denied cluster.Denied
	// DNSDomain is the one that the user gave, if any.
	DNSDomain string
	// EgressTarget is a HOST:PORT beyond the cluster that accepts TCP, or "".
	EgressTarget string
	Gateway      fixtures.GatewaySettings
	Workloads    Workloads
	Disruption   *Disruption
	// Outside returns the vantage point outside the cluster, unless NoOutside says why there is none.
	Outside   func(context.Context) (*fixtures.Prober, error)
	NoOutside string
	// Routed promises that Outside has a route to the addresses of nodes and load balancers.
	Routed   bool
	Progress Progress
	// Recognise names the cause of a pod's error, and tells whether waiting can cure it.
	Recognise func(problem string) (finding result.Finding, permanent, known bool)

	// Rerun returns the command that runs a spec again by itself.
	Rerun func(*Spec) string

	// SeenToFail, if set, tells that such paths from a node have just failed, so that waiting would not mend them.
	SeenToFail func(stage result.Stage, from string) bool

	// SampleEachPath gives each path a whole sample, rather than a share of its nodes'.
	SampleEachPath bool

	// Disrupted is set once a restart or the user's command has been carried out on these fixtures.
	Disrupted bool
	// slots holds a semaphore for each kind of spec that has steps, and rooms a *room for each node.
	slots, rooms sync.Map
	// destinations holds the probe.Destination of each node or address that is sampled.
	destinations sync.Map
	// resolvers holds the agent.Response in which each node's pod described its resolver.
	resolvers sync.Map
	// withoutPods holds the nodes whose probe pods do not run, where those of others of the same system do.
	withoutPods sync.Map
}

// Progress hears of things as they happen, from many goroutines.
type Progress interface {
	Note(text string)
	Finding(result.Finding)
	Spec(result.Spec)
}

// Workloads opts in to the specs of Windows' own kinds of pod.
type Workloads struct {
	HostProcess                            bool
	HyperVRuntimeClass, GMSACredentialSpec string
}
