package suites

import (
	"context"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func iisSpecs() []*Spec {
	d := On(result.Windows)
	return []*Spec{{
		Key: KeyOf(result.StageIIS, result.CheckPulled, d), Title: "the IIS image of each node's build is pulled",
		Uses: []fixtures.Kind{fixtures.IISPods}, After: ProbePodsRun(d),
		Run: onEachIIS(func(ctx context.Context, p *Path, pod string) {
			if _, err := p.T.Images.ForIIS(p.Target.Build); err != nil {
				p.Error(err)
			} else if p.AwaitPods(ctx, fixtures.Sandboxed, pod) {
				p.AwaitPods(ctx, fixtures.Pulled, pod)
			}
		}),
	}, {
		Key: KeyOf(result.StageIIS, result.CheckStarted, d), Title: "IIS starts and becomes ready",
		After: []Prerequisite{After(ByTarget, result.StageIIS, result.CheckPulled, d)},
		Run:   onEachIIS(func(ctx context.Context, p *Path, pod string) { p.AwaitPods(ctx, fixtures.Serving, pod) }),
	}, {
		Key: KeyOf(result.StageIIS, result.CheckServing, d), Title: "IIS serves its pod's name",
		After: []Prerequisite{After(ByTarget, result.StageIIS, result.CheckStarted, d)},
		Run: onEachIIS(func(ctx context.Context, p *Path, pod string) {
			port := fixtures.IISPort
			if p.T.IISReplaced() {
				port = agent.HTTPPort
			}
			p.Reach(ctx, p.T.Waits.PodPath, Request(agent.KindHTTP, p.T.PodIP(pod), port), pod)
		}),
	}}
}

// onEachIIS still tries a substitute for IIS, since later stages need it, but gives IIS no credit for it.
func onEachIIS(try func(ctx context.Context, p *Path, pod string)) func(context.Context, *T) {
	return func(ctx context.Context, t *T) {
		t.Each(ctx, t.Routes(), func(p *Path) {
			if try(ctx, p, p.Target.Pod(fixtures.IIS)); p.OK() && t.IISReplaced() {
				p.Skip("agnhost took the place of IIS")
			}
		})
		if t.IISReplaced() && !t.AnyBroken() {
			t.Skip(result.SkipLacking, LacksIIS, "IIS was not checked: it needs Pod Security's baseline, and the cluster forces restricted, so agnhost took its place")
		}
	}
}
