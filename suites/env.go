package suites

import (
	"context"
	"sync"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Env is all that specs know of the world. It says nothing of the provider.
type Env struct {
	*fixtures.Set
	Capabilities cluster.Capabilities
	Features     Features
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

	// disrupted is set by the disruption specs, which run one at a time.
	disrupted bool
	// turns holds a semaphore for each kind of scene.
	turns sync.Map
}

// Progress hears of things as they happen, from many goroutines.
type Progress interface {
	Note(text string)
	Finding(result.Finding)
	Spec(result.Spec)
}
