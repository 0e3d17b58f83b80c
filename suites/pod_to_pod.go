package suites

import (
	"context"
	"fmt"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	lossDatagrams = 100
	transferBytes = 256 << 10
)

func podSpecs() []*Spec {
	return slices.Concat(
		InEach(BetweenAndWithinNodes, podToPodSpec(TCP)), InEach(BetweenAndWithinNodes, podToPodSpec(UDP)),
		InEach(BetweenNodes, packetLoss), InEach(BetweenNodes, largeTransfer),
	)
}

func podToPodSpec(proto Protocol) func(Direction) *Spec {
	return func(d Direction) *Spec {
		return &Spec{
			Key: KeyOf(result.StagePod, proto.Check, d), Title: fmt.Sprint(proto.Title, " ", d), After: ProbePodsRun(d),
			Run: func(ctx context.Context, t *T) {
				t.Each(ctx, t.Routes(), func(p *Path) {
					backend := p.Target.Pod(fixtures.Backend)
					p.Reach(ctx, t.Waits.PodPath, Request(proto.Kind, t.PodIP(backend), proto.PodPort), backend)
				})
			},
		}
	}
}

func packetLoss(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StagePod, result.CheckLoss, d), Title: fmt.Sprint("at most 5% packet loss ", d),
		After: []Prerequisite{After(ByPair, result.StagePod, result.CheckUDP, d)},
		Run:   func(ctx context.Context, t *T) { t.Each(ctx, t.Routes(), func(p *Path) { measureLoss(ctx, p) }) },
	}
}

// measureLoss takes one sample and stands by it: trying again until the figure is good would hide the loss.
func measureLoss(ctx context.Context, p *Path) {
	p.Backend = p.Target.Pod(fixtures.Backend)
	burst := Request(agent.KindLoss, p.T.PodIP(p.Backend), agent.UDPPort)
	burst.Count = lossDatagrams
	response := p.SendWithRetry(ctx, burst)
	if response.Outcome != agent.OK {
		p.Fail(Observe(response).Outcome, response.Detail)
		return
	}
	lost := 100 * float64(lossDatagrams-response.Received) / lossDatagrams
	p.Result.LossPercent = &lost
	seen := AnsweredBy(p.Backend)(response)
	if lost > MaxLossPercent {
		seen = probe.Observation{Outcome: result.Lossy, Detail: fmt.Sprintf("%d of %d datagrams got no answer", lossDatagrams-response.Received, lossDatagrams)}
	}
	p.Conclude(seen.Outcome, seen.Detail)
}

func largeTransfer(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StagePod, result.CheckLarge, d), Title: fmt.Sprint("a large transfer each way ", d), After: TCP.PodPathWorks(d),
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, InVariants(t.Routes(), string(agent.KindDownload), string(agent.KindUpload)), func(p *Path) {
				backend := p.Target.Pod(fixtures.Backend)
				transfer := Request(agent.Kind(p.Variant), t.PodIP(backend), agent.HTTPPort)
				transfer.Size, transfer.Timeout = transferBytes, t.Waits.Transfer
				p.Reach(ctx, t.Waits.PodPath, transfer, backend)
			})
		},
	}
}
