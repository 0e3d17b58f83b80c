package suites

import (
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
)

func TestTheMTUIsFoundDespiteLoss(t *testing.T) {
	g := NewWithT(t)
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		// A sender that knows of more than the path carries has a black hole.
		carried := []int{leastMTU, 1400, 1450, 8950, mostMTU}[random.IntN(5)]
		known, want := carried, agent.TooBig
		if random.IntN(2) == 0 {
			known, want = carried+1+random.IntN(100), agent.Timeout
		}
		if carried == mostMTU {
			want = agent.OK
		}
		mtu, beyond := searchMTU(func(size int) agent.Response {
			switch {
			case size > known:
				return agent.Response{Outcome: agent.TooBig}
			case size > carried || random.IntN(100) < probe.MaxLossPercent:
				return agent.Response{Outcome: agent.Timeout}
			default:
				return agent.Response{Outcome: agent.OK}
			}
		})
		g.Expect(mtu).To(Equal(carried))
		g.Expect(beyond.Outcome).To(Equal(want))
	}
}

func TestASearchThatCannotProbeFindsNothing(t *testing.T) {
	g := NewWithT(t)
	for _, outcome := range []agent.Outcome{agent.CouldNotProbe, agent.Timeout} {
		mtu, beyond := searchMTU(func(int) agent.Response { return agent.Response{Outcome: outcome} })
		g.Expect(mtu).To(BeNumerically("<", leastMTU), "%+v", outcome)
		g.Expect(beyond.Outcome).To(Equal(outcome), "%+v", outcome)
	}
}
