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

// Names with a dot that are not complete, such as service.namespace, are documented not to resolve on Windows.
func dnsSpecs() []*Spec {
	return slices.Concat(InEach(BetweenNodes, fullName), InEach(BetweenNodes, shortName), InEach(BetweenNodes, headlessName))
}

func fullName(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageDNS, result.CheckFullName, d), Title: fmt.Sprint("a full Service name ", d),
		Uses: []fixtures.Kind{fixtures.Services}, Samples: true,
		// The DNS server is a UDP Service on Linux nodes.
		After: ProbePodsRun(d, After(BySource, result.StageClusterIP, result.CheckUDP, Between(d.From, result.Linux))),
		Run: func(ctx context.Context, t *T) {
			t.ObserveDomain(ctx)
			t.Each(ctx, t.ServiceRoutes(), func(p *Path) {
				p.Resolve(ctx, t.FullName(p.Target.Service()), t.ClusterIP(p.Target.Service()))
			})
		},
	}
}

func shortName(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageDNS, result.CheckShortName, d), Title: fmt.Sprint("a short Service name ", d),
		After: []Prerequisite{After(ByPair, result.StageDNS, result.CheckFullName, d)},
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.ServiceRoutes(), func(p *Path) {
				name := p.Target.Service()
				p.Expect(ctx, t.Waits.Service, agent.Request{Kind: agent.KindResolve, Host: name}, AnswersWith(name, t.ClusterIP(name)))
			})
		},
	}
}

func headlessName(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageDNS, result.CheckHeadless, d), Title: fmt.Sprint("a headless Service ", d),
		After: []Prerequisite{After(ByPair, result.StageDNS, result.CheckFullName, d)},
		Run: func(ctx context.Context, t *T) {
			routes := slices.DeleteFunc(t.ServiceRoutes(), func(route Route) bool { return route.Target.HasService && !route.Target.Pooled })
			t.Each(ctx, routes, func(p *Path) {
				p.Backend = p.Target.Pod(fixtures.Backend)
				p.Resolve(ctx, t.FullName(t.PoolService(fixtures.Headless, d.To)), t.PodIP(p.Backend))
			})
		},
	}
}
