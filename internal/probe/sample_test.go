package probe

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// losing returns a path whose samples each fail with that chance.
func losing(chance float64, seed uint64, pools ...string) *SampledPath {
	random := rand.New(rand.NewPCG(seed, 16))
	return &SampledPath{Pools: pools, Take: func(_ context.Context, n int) (failures []Observation, _ error) {
		// The gaps between failures are geometric, which is quicker to draw than every sample.
		for at := 0.0; chance > 0; failures = append(failures, Observation{Outcome: result.Reset}) {
			if at += math.Floor(math.Log(1-random.Float64())/math.Log1p(-chance)) + 1; at > float64(n) {
				break
			}
		}
		return failures, nil
	}}
}

// simulateRun samples that many kinds of traffic between the systems and on each node, as the core profile's specs do.
func simulateRun(random *rand.Rand, nodesOfEach, kinds int, chance func(from, to string) float64) (fails, warns bool) {
	for range kinds {
		specs := map[string][]*SampledPath{}
		var names []string
		for i := range 4 * nodesOfEach * nodesOfEach {
			nodeOf := func(i int) string { return fmt.Sprint("lw"[i%2:i%2+1], i/2) }
			from, to := nodeOf(i%(2*nodesOfEach)), nodeOf(i/(2*nodesOfEach))
			spec := fmt.Sprint(from[:1], to[:1], from == to)
			if specs[spec] == nil {
				names = append(names, spec)
			}
			specs[spec] = append(specs[spec], losing(chance(from, to), random.Uint64(), "from "+from, "to "+to))
		}
		for _, name := range names {
			Sample(context.Background(), specs[name])
			fails = fails || slices.ContainsFunc(specs[name], (*SampledPath).Fails)
			warns = warns || slices.ContainsFunc(specs[name], func(p *SampledPath) bool { return p.Warns })
		}
	}
	return fails, warns
}

func TestTheRuleOnSimulatedRuns(t *testing.T) {
	// Seven kinds give four nodes 112 paths, where the core profile samples 92.
	const allKinds = 7
	background := func(_, _ string) float64 { return 0.001 }
	for name, test := range map[string]struct {
		runs, nodesOfEach, kinds int
		chance                   func(from, to string) float64
		// These are per thousand runs.
		leastFailed, mostFailed, mostWarned int
	}{
		"10% of one kind, from Linux to one node of four": {2000, 2, 1, when(0.1, "l", "w0"), 990, 1000, 1000},
		"10% of one kind, on the only pair":               {2000, 1, 1, when(0.1, "l", "w0"), 990, 1000, 1000},
		"10% of one kind, from one node of twelve":        {200, 6, 1, when(0.1, "w0", "l"), 990, 1000, 1000},
		"0.1% of everything, on four nodes":               {3000, 2, allKinds, background, 0, 1, 10},
		"0.1% of everything, on twelve nodes":             {300, 6, allKinds, background, 0, 1, 10},
	} {
		random, failed, warned := rand.New(rand.NewPCG(16, 0)), 0, 0
		for range test.runs {
			switch fails, warns := simulateRun(random, test.nodesOfEach, test.kinds, test.chance); {
			case fails:
				failed++
			case warns:
				warned++
			}
		}
		t.Logf("%s: of %d runs, %d fail and %d warn", name, test.runs, failed, warned)
		g := NewWithT(t)
		g.Expect(1000*failed).To(And(BeNumerically(">=", test.leastFailed*test.runs), BeNumerically("<=", test.mostFailed*test.runs)), name)
		g.Expect(1000*warned).To(BeNumerically("<=", test.mostWarned*test.runs), name)
	}
}

// when gives that chance to the paths whose ends begin with these names.
func when(chance float64, sources, targets string) func(from, to string) float64 {
	return func(from, to string) float64 {
		if from[:len(sources)] == sources && to[:len(targets)] == targets {
			return chance
		}
		return 0
	}
}

// failingEvery returns a path of which the first sample fails, and then every nth.
func failingEvery(nth int, pools ...string) *SampledPath {
	sent := 0
	return &SampledPath{Pools: pools, Take: func(_ context.Context, n int) (failures []Observation, _ error) {
		for ; n > 0; n, sent = n-1, sent+1 {
			if sent%nth == 0 {
				failures = append(failures, Observation{Outcome: result.Reset})
			}
		}
		return failures, nil
	}}
}

func TestAFailureEnlargesTheSampleOfItsPathAndItsPool(t *testing.T) {
	g := NewWithT(t)
	paths := []*SampledPath{failingEvery(1000, "a"), losing(0, 0, "a"), losing(0, 0, "b"), losing(0, 0, "b"), losing(0, 0, "c"), losing(0, 0, "c")}
	paths[5].InFull = true
	g.Expect(Sample(t.Context(), paths)).To(Equal(result.Samples{Taken: 625, Failed: 1, RuledOutPercent: 4.2}))
	var taken []int
	for _, path := range paths {
		taken = append(taken, path.Taken)
	}
	g.Expect(taken).To(Equal([]int{300, 150, 35, 35, 35, 70}))
}

func TestWhereAPathWarnsAndFails(t *testing.T) {
	for nth, want := range map[int][2]bool{75: {false, false}, 60: {true, false}, 20: {true, false}, 19: {true, true}} {
		path := failingEvery(nth, "a")
		Sample(t.Context(), []*SampledPath{path})
		NewWithT(t).Expect([2]bool{path.Warns, path.Fails()}).To(Equal(want), "%d of %d", len(path.Failures), path.Taken)
	}
	pool := []*SampledPath{failingEvery(100, "a"), failingEvery(100, "a")}
	Sample(t.Context(), pool)
	NewWithT(t).Expect(pool).To(HaveEach(HaveField("Warns", true)), "three failures each are too many together")
}

// The bounds solve the binomial sum for 5%: 1 - 0.05^(1/n) with no failure.
func TestWhatASampleRulesOut(t *testing.T) {
	for samples, want := range map[result.Samples]float64{{Taken: 70}: 4.2, {Taken: 300}: 1, {Taken: 100, Failed: 1}: 4.7, {Taken: 100, Failed: 5}: 10.3, {}: 100} {
		NewWithT(t).Expect(ruledOutPercent(samples)).To(Equal(want), "%+v", samples)
	}
}

func TestOnlyAnAttemptThatCouldNotProbeIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, window := NewWithT(t), Window{Pause: time.Second, Reconnect: time.Minute}
		var sent, blind atomic.Int32
		failures, err := NewDestination().Attempt(t.Context(), window, 100, func(context.Context) Observation {
			switch {
			case sent.Load() >= 50 && blind.Add(1) < 40:
				return Observation{Outcome: result.CouldNotProbe}
			case sent.Add(1)%10 == 0:
				return Observation{Outcome: result.Reset}
			default:
				return Observation{Outcome: result.OK}
			}
		})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(failures).To(HaveLen(10))
		g.Expect(sent.Load()).To(BeEquivalentTo(100))

		_, err = NewDestination().Attempt(t.Context(), window, 100, func(context.Context) Observation {
			return Observation{Outcome: result.CouldNotProbe, Detail: "the stream was cut"}
		})
		g.Expect(err).To(MatchError("the stream was cut"))

		ctx, interrupt := context.WithCancelCause(t.Context())
		_, err = NewDestination().Attempt(ctx, window, 100, func(context.Context) Observation {
			interrupt(errors.New("interrupted"))
			time.Sleep(time.Millisecond)
			return Observation{Outcome: result.OK}
		})
		g.Expect(err).To(MatchError("interrupted"))
	})
}

func TestLostSamplesDoNotHoldBackTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for each, want := range map[time.Duration]time.Duration{time.Millisecond: 3 * time.Millisecond, time.Minute: time.Minute + 2*slowSample} {
			started := time.Now()
			_, _ = NewDestination().Attempt(t.Context(), Window{}, 3*samplesAtOnce, func(context.Context) Observation {
				time.Sleep(each)
				return Observation{Outcome: result.OK}
			})
			NewWithT(t).Expect(time.Since(started)).To(Equal(want))
		}
	})
}
