package churn

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// These specs are serial: they measure time, and would slow others down.
const (
	burstPods    = 10
	leastBurst   = 2
	serviceCount = 100
)

func sandboxBurst(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageChurn, result.CheckSandboxBurst, d), Title: fmt.Sprintf("a burst of sandboxes on one %s node", d.To), Profile: Extended,
		Serial: true, Pods: leastBurst, Announce: fmt.Sprintf("start up to %d pods at once on one node of each system", burstPods), After: TCP.PodPathWorks(Within(d.To)),
	}.WithPods(WithinOneNode, func(ctx context.Context, s *Steps) {
		started, pods := time.Now(), s.CreatePods(ctx, s.Replicas(burstSize(ctx, s))...)
		s.Step(ctx, "sandboxes", func(p *Path) { timeSandboxes(ctx, p, started, pods) })
		s.AwaitServing(ctx, s.Node, pods...)
		// Two pods that were given one address cannot both answer at it.
		s.Step(ctx, "traffic", func(p *Path) {
			for _, pod := range pods {
				if p.Reach(ctx, s.Waits.PodPath, Request(agent.KindHTTP, s.PodIP(pod), agent.HTTPPort), pod); !p.OK() {
					return
				}
			}
		})
	})
}

// burstSize leaves half of a small node's room to others.
func burstSize(ctx context.Context, s *Steps) int {
	return max(leastBurst, min(burstPods, s.RoomForSpecs(ctx, s.Node)/2))
}

func timeSandboxes(ctx context.Context, p *Path, started time.Time, pods []string) {
	timing, stop := context.WithCancel(ctx)
	defer stop()
	times := make([]time.Duration, len(pods))
	var timers sync.WaitGroup
	for i, pod := range pods {
		timers.Go(func() {
			// AwaitPods below reports any error.
			_, _ = p.T.AwaitPod(timing, pod, fixtures.Sandboxed, func(*corev1.Pod, string) bool { return false })
			times[i] = time.Since(started)
		})
	}
	if !p.AwaitPods(ctx, fixtures.Sandboxed, pods...) {
		return
	}
	timers.Wait()
	for name, percent := range map[string]int{result.MetricBurstMedian: 50, result.MetricBurstP90: 90, result.MetricBurstMax: 100} {
		p.T.Measure(result.Metric{Name: name, Node: p.Target.Name, Value: Percentile(times, percent).Round(time.Millisecond).Seconds(), Unit: result.Seconds})
	}
}
