package churn

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Every node programs every Service, wherever its backends are, so no part of this is safe beside Windows without DSR.
func manyServices() *Spec {
	var prerequisites []Prerequisite
	for _, d := range BetweenNodes {
		prerequisites = append(prerequisites, EveryBackendWorks(d.From, d.To))
	}
	return Spec{
		Key: Key{Stage: result.StageChurn, Check: result.CheckManyServices}, Title: fmt.Sprintf("nodes serve %d new Services", serviceCount), Profile: Extended,
		Windows: true, Serial: true, After: prerequisites,
		NeedsDSR: "without Direct Server Return, so many Services can use up a Windows node's ports until it is restarted",
		Announce: fmt.Sprintf("create %d Services at once, which every node has to program", serviceCount),
	}.WithServices(ToNamedTarget("services"), func(ctx context.Context, s *Steps) {
		nodes, services := slices.Concat(s.Pool(result.Linux), s.Pool(result.Windows)), make([]*corev1.Service, serviceCount)
		for i := range services {
			services[i] = s.TemporaryService(fmt.Sprint(s.Name, "-", i), fixtures.BackendOn(nodes[i%len(nodes)]))
		}
		started := time.Now()
		s.CreateServices(ctx, services...)
		s.Step(ctx, "", func(p *Path) { reachInTurn(ctx, p, started, services, BackendsOf(nodes...)) })
		// These go even after a failure, since they may be what is starving a node.
		s.Stopped = false
	})
}

// reachInTurn converges on whole passes over the Services. After a failure it goes on from there, which spares connections.
func reachInTurn(ctx context.Context, p *Path, started time.Time, services []*corev1.Service, backends []string) {
	next, served := 0, sync.OnceFunc(func() { p.T.MeasureSince(result.MetricServicesServed, p.Source, started) })
	p.Converge(ctx, p.T.Waits.Service, func(ctx context.Context) probe.Observation {
		for ; next < len(services); next++ {
			if seen := AnsweredBy(backends[next%len(backends)])(p.Send(ctx, AtClusterIP(services[next]))); seen.Outcome != result.OK {
				seen.Detail = fmt.Sprintf("Service %d of %d: %s", next+1, len(services), seen.Detail)
				return seen
			}
		}
		next = 0
		served()
		return probe.Observation{Outcome: result.OK}
	})
}
