package engine

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	// With fewer, one or two lost requests could decide the verdict.
	leastRequests = 80
	// Two specs at this pace leave a Windows node most of its budget of connections.
	requestGap = 100 * time.Millisecond
)

// UnderTraffic takes the steps while every route sends requests at an even pace, and then judges how many were lost.
func (s *Steps) UnderTraffic(ctx context.Context, request agent.Request, steps func()) {
	if s.Stopped {
		return
	}
	stepping, stepped := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer stepped()
		s.guard(steps)
	}()
	s.Each(ctx, InVariants(s.Planned, "under traffic"), func(p *Path) {
		defer func() { <-stepping.Done() }()
		prober, err := p.prober(ctx)
		if err != nil {
			p.Error(err)
			return
		}
		defer prober.Hold()()
		p.describe(prober, request)
		ends := *p.Result
		seen := pace(ctx, stepping, func() probe.Observation {
			response := s.send(ctx, prober, request, ends)
			if response.Outcome == agent.OK && !strings.HasPrefix(response.Identity, s.Name) {
				return wrongBackend("%q answered", response.Identity)
			}
			return Observe(response)
		})
		p.concludeLost(seen)
	})
	s.Stopped = s.Stopped || s.AnyBroken()
}

// pace starts attempts for as long as during lasts, and at least leastRequests. One that hangs does not hold back the next.
func pace(ctx, during context.Context, attempt func() probe.Observation) []probe.Observation {
	var (
		attempts sync.WaitGroup
		mu       sync.Mutex
		seen     []probe.Observation
	)
	for started := 0; (started < leastRequests || during.Err() == nil) && probe.Sleep(ctx, requestGap) == nil; started++ {
		attempts.Go(func() {
			observation := attempt()
			mu.Lock()
			defer mu.Unlock()
			seen = append(seen, observation)
		})
	}
	attempts.Wait()
	return seen
}

// concludeLost counts what the harness could not send as neither sent nor lost. A longer gap could hide an outage.
func (p *Path) concludeLost(seen []probe.Observation) {
	sent, lost, detail := 0, 0, "the run ended"
	for _, observation := range seen {
		if observation.Outcome != result.CouldNotProbe {
			sent++
		}
		if observation.Outcome.Broken() {
			lost++
		}
		if observation.Outcome.Broken() || (observation.Outcome == result.CouldNotProbe && lost == 0) {
			detail = observation.Detail
		}
	}
	if p.Result.Attempts = len(seen); sent < leastRequests/2 || 100*(len(seen)-sent) > probe.MaxLossPercent*len(seen) {
		p.Error(fmt.Errorf("only %d of %d requests could be sent: %s", sent, len(seen), detail))
		return
	}
	p.Result.LossPercent = new(100 * float64(lost) / float64(sent))
	p.T.Measure(result.Metric{Name: result.MetricLostRequests, Node: p.Result.From, Value: float64(lost), Unit: result.Count})
	text := fmt.Sprintf("%d of %d requests were lost: %s", lost, sent, detail)
	if *p.Result.LossPercent > probe.MaxLossPercent {
		p.Fail(result.Lossy, text)
		return
	}
	if p.Pass(); lost > 0 {
		p.T.Warn(Ends(*p.Result) + ": " + text)
	}
}
