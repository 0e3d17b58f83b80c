package engine

import (
	"context"
	"fmt"
	"sync"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// markIfNodeGone keeps the network from being blamed for a node or pod that went away during the run.
func (p *Path) markIfNodeGone(ctx context.Context) {
	var err error
	// A path that could not be probed only gains the name of a node that is known to have gone.
	wasBroken := p.Result.Outcome.Broken()
	for _, node := range []*fixtures.Node{p.Source, p.Relay, p.Target} {
		if node != nil && err == nil && node.Unready == "" && p.T.Watch != nil {
			if err = p.T.nodeLost(ctx, node, wasBroken); err != nil {
				p.Result.LostNode = node.Name
			}
		}
	}
	if err == nil && wasBroken && p.Backend != "" {
		err = p.T.Lost(p.Backend)
	}
	if err != nil {
		p.Error(fmt.Errorf("%w (the probe saw: %s)", err, p.Result.Detail))
	}
}

func (t *T) nodeLost(ctx context.Context, node *fixtures.Node, askAgent bool) error {
	object := t.Watch.Node(node.Name)
	if object == nil {
		return fmt.Errorf("the node %s left the cluster during the run", node.Name)
	}
	if reason := cluster.Unready(object); reason != "" {
		return fmt.Errorf("during the run, the node %s became %s", node.Name, reason)
	}
	if !askAgent {
		return nil
	}
	// A dead node stays Ready for most of a minute. Its agent tells sooner.
	check, _ := t.answering.LoadOrStore(node.Name, sync.OnceValue(func() error {
		prober := t.Prober(node.Pod(fixtures.Client))
		if prober == nil {
			return nil
		}
		if response := prober.Probe(ctx, agent.Request{Kind: agent.KindPing}); response.Outcome != agent.OK && ctx.Err() == nil {
			return fmt.Errorf("the harness lost touch with the node %s: %s", node.Name, response.Detail)
		}
		return nil
	}))
	return check.(func() error)()
}
