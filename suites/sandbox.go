package suites

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// A kubelet makes the sandbox before it pulls, and may publish the address only after that.
func sandboxSpecs() []*Spec {
	return slices.Concat(InEach(EachSystem, sandboxCreated), InEach(EachSystem, probeImageRuns), InEach(EachSystem, addressesUnique))
}

func sandboxCreated(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageSandbox, result.CheckCreated, d), Title: fmt.Sprintf("pods get a sandbox on %s nodes", d.To),
		Uses:  []fixtures.Kind{fixtures.ProbePods},
		After: []Prerequisite{After(ByTarget, result.StageNodes, result.CheckReady, d)},
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.Routes(), func(p *Path) {
				if p.AwaitPods(ctx, fixtures.Sandboxed, ProbePodsOf(p.Target)...) {
					t.MeasureSince(result.MetricSandboxStart, p.Target, t.DeadlineStart)
				}
			})
		},
	}
}

func probeImageRuns(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageImage, result.CheckPulled, d), Title: fmt.Sprintf("the probe image is pulled and runs on %s nodes", d.To),
		After: []Prerequisite{After(ByTarget, result.StageSandbox, result.CheckCreated, d), After(ByTarget, result.StageNodes, result.CheckKubelet, d)},
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.Routes(), func(p *Path) {
				pods := ProbePodsOf(p.Target)
				if !p.AwaitPods(ctx, fixtures.Pulled, pods...) || !p.AwaitPods(ctx, fixtures.Running, pods...) {
					return
				}
				if err := t.StartServing(ctx, p.Target.Pod(fixtures.Backend)); err != nil {
					p.Error(err)
				} else if _, err := t.StartProber(ctx, p.Target, p.Target.Pod(fixtures.Client)); err != nil {
					p.Error(err)
				}
			})
		},
	}
}

func addressesUnique(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageSandbox, result.CheckUniqueAddress, d), Title: fmt.Sprintf("pods get a unique address on %s nodes", d.To),
		After: []Prerequisite{After(ByTarget, result.StageImage, result.CheckPulled, d)},
		Run: func(ctx context.Context, t *T) {
			holders := addressHolders(t)
			t.Each(ctx, t.Routes(), func(p *Path) {
				p.Pass()
				for _, pod := range ProbePodsOf(p.Target) {
					if address := t.PodIP(pod); len(holders[address]) > 1 {
						p.Fail(result.NotReady, fmt.Sprintf("the address %s is held by %s", address, strings.Join(holders[address], " and ")))
					}
				}
			})
		},
	}
}

func addressHolders(t *T) map[string][]string {
	holders := map[string][]string{}
	for _, pod := range t.Watch.Pods() {
		if !pod.Spec.HostNetwork && pod.Status.PodIP != "" {
			holders[pod.Status.PodIP] = append(holders[pod.Status.PodIP], "the pod "+pod.Name+" on "+pod.Spec.NodeName)
		}
	}
	for _, os := range fixtures.Systems {
		for _, node := range t.Nodes(os) {
			if node.Address != "" {
				holders[node.Address] = append(holders[node.Address], "the node "+node.Name)
			}
		}
	}
	for _, list := range holders {
		slices.Sort(list)
	}
	return holders
}
