package suites

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// There is no same-node spec: a Windows node is documented not to reach its own NodePort.
func nodePortSpecs() []*Spec {
	return slices.Concat(InEach(BetweenNodes, nodePortFromPods), InEach(FromOutside, nodePortFromOutside), InEach(FromOutside, nodePortForwarded))
}

// proxyWorks requires the target's own kube-proxy to work.
func proxyWorks(os result.OS) Prerequisite {
	return After(ByTarget, result.StageClusterIP, result.CheckTCP, Within(os))
}

func nodePortFromPods(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageNodePort, result.CheckTCP, d), Title: fmt.Sprint("TCP ", d), Samples: true,
		After: ProbePodsRun(d, After(ByPair, result.StageClusterIP, result.CheckTCP, d), proxyWorks(d.To)),
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.ServiceRoutes(), func(p *Path) { reachNodePort(ctx, p, t.Waits.Service, p.Target) })
		},
	}
}

func nodePortFromOutside(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageNodePort, result.CheckFromOutside, d), Title: fmt.Sprint("TCP ", d), Samples: true,
		Needs: []Need{NeedOutside}, After: ProbePodsRun(d, proxyWorks(d.To)),
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.ServiceRoutes(), func(p *Path) { reachNodePort(ctx, p, t.Waits.Outside, p.Target) })
		},
	}
}

func nodePortForwarded(d Direction) *Spec {
	relays := OtherSystem(d.To)
	return &Spec{
		Key: KeyOf(result.StageNodePort, result.CheckForwarded, d), Title: fmt.Sprintf("TCP from outside through %s nodes to %s", relays, d.To),
		Windows: true, Samples: true, Needs: []Need{NeedOutside},
		After: ProbePodsRun(d,
			After(ByRelay, result.StageNodePort, result.CheckFromOutside, Between(Outside, relays)),
			After(ByOnwardPair, result.StageClusterIP, result.CheckTCP, Between(relays, d.To))),
		Run: func(ctx context.Context, t *T) {
			var routes []Route
			for _, pair := range t.Pairs(relays, d.To) {
				if pair[1].HasService {
					routes = append(routes, Route{Relay: pair[0], Target: pair[1]})
				}
			}
			t.Each(ctx, routes, func(p *Path) { reachNodePort(ctx, p, t.Waits.Outside, p.Relay) })
		},
	}
}

// reachNodePort reaches the target's backend through its Service's port on the given node.
func reachNodePort(ctx context.Context, p *Path, limit time.Duration, node *fixtures.Node) {
	service := p.T.Watch.Service(p.Target.Service())
	if service == nil || service.Spec.Ports[0].NodePort == 0 {
		p.Error(fmt.Errorf("the Service %s was deleted or has no NodePort", p.Target.Service()))
		return
	}
	p.Reach(ctx, limit, Request(agent.KindHTTP, node.Address, int(service.Spec.Ports[0].NodePort)), p.Target.Pod(fixtures.Backend))
}
