package suites

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	// Sizes are of whole packets. Every IPv4 path carries the least, and no jumbo frame is over the most.
	leastMTU, mostMTU = 576, 9216
	// At the 5% loss that is tolerated, this many datagrams in a row are lost less than once in a million.
	triesAtTheLimit = 5
)

// Any MTU will do, since HNS lowers it by design. What fails is a black hole: packets that vanish, and whose sender is not told.
func pathMTU(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StagePath, result.CheckPathMTU, d), Title: fmt.Sprint("the path MTU is known to the sender ", d), Profile: Extended,
		After: UDP.PodPathWorks(d),
		Run: func(ctx context.Context, t *T) {
			var mu sync.Mutex
			least := map[string]int{}
			t.Each(ctx, t.Routes(), func(p *Path) {
				if mtu := findMTU(ctx, p); mtu > 0 {
					mu.Lock()
					defer mu.Unlock()
					if known := least[p.Source.Name]; known == 0 || mtu < known {
						least[p.Source.Name] = mtu
					}
				}
			})
			for node, mtu := range least {
				t.Measure(result.Metric{Name: result.MetricPathMTU, Node: node, Value: float64(mtu), Unit: result.Bytes})
			}
		},
	}
}

// findMTU concludes the path, and returns its MTU, or 0.
func findMTU(ctx context.Context, p *Path) int {
	p.Backend = p.Target.Pod(fixtures.Backend)
	mtu, beyond := searchMTU(func(size int) agent.Response { return sendWhole(ctx, p, size) })
	switch {
	case beyond.Outcome == agent.CouldNotProbe:
		p.Conclude(result.CouldNotProbe, beyond.Detail)
		return 0
	case mtu < leastMTU:
		p.Fail(result.Timeout, fmt.Sprintf("not even a packet of %d bytes arrives whole: %s", leastMTU, beyond.Detail))
		return 0
	case beyond.Outcome == agent.TooBig, mtu == mostMTU:
		p.Conclude(result.OK, fmt.Sprintf("the path MTU is %d", mtu))
		return mtu
	}
	hole := fmt.Sprintf("packets of over %d bytes vanish, and their sender is not told", mtu)
	back := p.T.Begin([]Route{{Source: p.Target, Target: p.Source}})[0]
	if sendWhole(ctx, back, mtu+1).Outcome == agent.TooBig {
		p.Conclude(result.OK, hole)
		p.T.Warn(Ends(*p.Result) + ": " + hole + "; TCP is unharmed, as the target's pods have the smaller MTU")
	} else {
		p.Fail(result.Timeout, hole)
	}
	return mtu
}

// sendWhole sends the target's backend one packet of that size, which may not be fragmented.
func sendWhole(ctx context.Context, p *Path, size int) agent.Response {
	const overIPv4, overIPv6 = 20 + 8, 40 + 8
	address := p.T.PodIP(p.Target.Pod(fixtures.Backend))
	datagram := Request(agent.KindUDP, address, agent.UDPPort)
	if datagram.Size = size - overIPv4; strings.Contains(address, ":") {
		datagram.Size = size - overIPv6
	}
	return p.SendWithRetry(ctx, datagram)
}

// searchMTU returns the largest size that is answered, and what became of the next.
// A datagram lost by chance misleads the bisection, so the search goes on if that next size is answered after all.
func searchMTU(send func(size int) agent.Response) (mtu int, beyond agent.Response) {
	for mtu = leastMTU - 1; mtu < mostMTU; mtu++ {
		for tooLarge := mostMTU + 1; tooLarge-mtu > 1; {
			size := (mtu + tooLarge) / 2
			switch response := send(size); response.Outcome {
			case agent.OK:
				mtu = size
			case agent.CouldNotProbe:
				return mtu, response
			default:
				tooLarge = size
			}
		}
		if mtu == mostMTU {
			break
		}
		for range triesAtTheLimit {
			if beyond = send(mtu + 1); beyond.Outcome == agent.OK || beyond.Outcome == agent.TooBig || beyond.Outcome == agent.CouldNotProbe {
				break
			}
		}
		if beyond.Outcome != agent.OK {
			return mtu, beyond
		}
	}
	return mostMTU, agent.Response{Outcome: agent.OK}
}
