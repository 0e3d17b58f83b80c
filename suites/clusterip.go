package suites

import (
	"context"
	"fmt"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func clusterIPSpecs() []*Spec {
	return slices.Concat(
		InEach(BetweenAndWithinNodes, clusterIPSpec(TCP)), InEach(BetweenNodes, clusterIPSpec(UDP)),
		InEach(BetweenNodes, everyBackend), []*Spec{apiServer(result.Windows), apiServer(result.Linux)},
		// A Windows host is documented not to reach a ClusterIP.
		[]*Spec{fromLinuxNodes(result.Windows), fromLinuxNodes(result.Linux)},
	)
}

func clusterIPSpec(proto Protocol) func(Direction) *Spec {
	return func(d Direction) *Spec {
		return &Spec{
			Key: KeyOf(result.StageClusterIP, proto.Check, d), Title: fmt.Sprint(proto.Title, " ", d),
			Uses: []fixtures.Kind{fixtures.Services}, After: proto.PodPathWorks(d), Samples: true,
			Run: func(ctx context.Context, t *T) {
				t.Each(ctx, t.ServiceRoutes(), func(p *Path) { proto.ReachService(ctx, p) })
			},
		}
	}
}

func everyBackend(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageClusterIP, result.CheckEveryBackend, d), Title: fmt.Sprint("every backend is reached ", d),
		Uses: []fixtures.Kind{fixtures.Services}, After: ServicePathWorks(d),
		Run: func(ctx context.Context, t *T) {
			address := t.ClusterIP(t.PoolService(fixtures.All, d.To))
			t.ReachPool(ctx, t.Waits.Service, Request(agent.KindHTTP, address, fixtures.TCPPort), fixtures.Backend)
		},
	}
}

func apiServer(os result.OS) *Spec {
	d := Direction{From: os}
	return &Spec{
		Key: KeyOf(result.StageClusterIP, result.CheckAPIServer, d), Title: fmt.Sprintf("the kubernetes Service from %s", os),
		Needs: []Need{NeedAPIServerAddress}, After: ProbePodsRun(d),
		Run: func(ctx context.Context, t *T) {
			var routes []Route
			for _, node := range t.Nodes(os) {
				routes = append(routes, Route{Source: node, TargetName: "apiserver"})
			}
			service := t.Capabilities.APIServer.Spec
			t.Each(ctx, routes, func(p *Path) {
				p.Expect(ctx, t.Waits.Service, Request(agent.KindConnect, service.ClusterIP, int(service.Ports[0].Port)), Observe)
			})
		},
	}
}

func fromLinuxNodes(to result.OS) *Spec {
	d := Between(result.Linux, to)
	return &Spec{
		Key: KeyOf(result.StageClusterIP, result.CheckFromNode, d), Title: fmt.Sprintf("TCP from the linux nodes themselves to %s", to),
		Uses: []fixtures.Kind{fixtures.Services, fixtures.HostClients}, Needs: []Need{NeedHostNetwork}, After: ServicePathWorks(d),
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.ServiceRoutes(), func(p *Path) {
				if p.StartProber(ctx, fixtures.HostClient) {
					TCP.ReachService(ctx, p)
				}
			})
		},
	}
}
