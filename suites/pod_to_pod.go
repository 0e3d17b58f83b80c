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

const transferBytes = 256 << 10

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
			// The spec of packet loss samples UDP.
			Samples: proto == TCP,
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
		After:   []Prerequisite{After(ByPair, result.StagePod, result.CheckUDP, d)},
		Samples: true,
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.Routes(), func(p *Path) {
				backend := p.Target.Pod(fixtures.Backend)
				p.SampleDatagrams(t.PodIP(backend), backend)
			})
		},
	}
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
