package probe

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func testWindow() Window {
	return Window{Opened: time.Now(), Limit: time.Minute, Late: 10 * time.Second, Pause: time.Second, Reconnect: 2 * time.Minute}
}

// script plays o for ok, x for a timeout and ? for could not probe, and starts again at its end.
func script(steps string) func(context.Context) Observation {
	next := 0
	return func(context.Context) Observation {
		next++
		outcomes := map[byte]result.Outcome{'o': result.OK, 'x': result.Timeout, '?': result.CouldNotProbe}
		return Observation{Outcome: outcomes[steps[(next-1)%len(steps)]]}
	}
}

func TestConverge(t *testing.T) {
	for _, test := range []struct {
		name, steps string
		want        result.Outcome
		late        bool
		took        time.Duration
	}{
		{"healthy", "o", result.OK, false, 0},
		{"slow to start", "xxooo", result.OK, false, 2 * time.Second},
		{"late", "xxxxxxxxxxxxooo", result.OK, true, 12 * time.Second},
		{"late, after one success", "oxxxxxxxxxxxxooo", result.OK, true, 12 * time.Second},
		{"dead", "x", result.Timeout, false, time.Minute},
		{"never three in a row", "oox", result.Timeout, false, time.Minute},
		{"stream cut and restored", "o??oo", result.OK, false, 2 * time.Second},
		{"stream gone", "?", result.CouldNotProbe, false, 2 * time.Minute},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				var path result.Path
				window := testWindow()
				Converge(t.Context(), window, &path, script(test.steps))
				took := time.Since(window.Opened)
				g.Expect(path.Outcome).To(Equal(test.want))
				g.Expect(path.Late).To(Equal(test.late), "got %s, late %t, after %s", path.Outcome, path.Late, took)
				g.Expect(took).To(Equal(test.took))
				if test.late {
					g.Expect(*path.FirstSuccessSeconds).To(BeNumerically(">", window.Late.Seconds()))
				}
			})
		})
	}
}

func TestADeadlineIsSharedButALatecomerStillGetsItsTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		window := testWindow()
		time.Sleep(time.Hour)
		var dead, unlucky result.Path
		Converge(t.Context(), window, &dead, script("x"))
		Converge(t.Context(), window, &unlucky, script("xxooo"))
		g.Expect(dead.Attempts).To(Equal(Streak))
		g.Expect(unlucky).To(And(HaveField("Outcome", result.OK), HaveField("Late", false)))

		var knownToFail result.Path
		window.LeastTries = 2
		Converge(t.Context(), window, &knownToFail, script("x"))
		g.Expect(knownToFail.Attempts).To(Equal(2))
	})
}

func TestAPoolIsLateOnlyIfItKeptFailing(t *testing.T) {
	for stall, late := range map[time.Duration]bool{time.Second: false, 5 * time.Second: true} {
		synctest.Test(t, func(t *testing.T) {
			g, window, path := NewWithT(t), testWindow(), &result.Path{}
			time.Sleep(2 * window.Late)
			var connections atomic.Int32
			recovers := time.Now().Add(stall)
			Pool{Members: []string{"a"}, Paths: map[string]*result.Path{"a": path}, Connect: func(context.Context) (string, Observation) {
				if connections.Add(1) > connectionsPerRound && time.Now().Before(recovers) {
					return "", Observation{Outcome: result.Timeout}
				}
				return "a", Observation{Outcome: result.OK}
			}}.Converge(t.Context(), window)
			g.Expect(*path).To(And(HaveField("Outcome", result.OK), HaveField("Late", late)))
			g.Expect(*path.FirstSuccessSeconds > window.Late.Seconds()).To(Equal(late))
		})
	}
}

func TestAnInterruptedPathIsNotBroken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 5500*time.Millisecond)
		defer cancel()
		var path result.Path
		Converge(ctx, testWindow(), &path, script("x"))
		NewWithT(t).Expect(path.Outcome).To(Equal(result.CouldNotProbe))
	})
}

func TestPool(t *testing.T) {
	const ok, timeout, wrong = result.OK, result.Timeout, result.WrongBackend
	for _, test := range []struct {
		name string
		// answers are drawn at random; "" is a timeout.
		answers []string
		want    map[string]result.Outcome
	}{
		{"healthy", []string{"a", "b"}, map[string]result.Outcome{"a": ok, "b": ok}},
		{"one member dead", []string{"a", ""}, map[string]result.Outcome{"a": ok, "b": timeout}},
		{"one member never chosen", []string{"a"}, map[string]result.Outcome{"a": ok, "b": wrong}},
		{"a stale third endpoint", []string{"a", "b", ""}, map[string]result.Outcome{"a": timeout, "b": timeout}},
		{"a stranger answers too", []string{"a", "b", "z"}, map[string]result.Outcome{"a": wrong, "b": wrong}},
		{"all dead", []string{""}, map[string]result.Outcome{"a": timeout, "b": timeout}},
		{"the dead member is known", []string{"a", ""}, map[string]result.Outcome{"a": ok}},
		{"the other is dead as well", []string{""}, map[string]result.Outcome{"a": timeout}},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var mu sync.Mutex
				random := rand.New(rand.NewPCG(1, 2))
				pool := Pool{Members: []string{"a", "b"}, Paths: map[string]*result.Path{}, Connect: func(context.Context) (string, Observation) {
					mu.Lock()
					defer mu.Unlock()
					if answer := test.answers[random.IntN(len(test.answers))]; answer != "" {
						return answer, Observation{Outcome: ok}
					}
					return "", Observation{Outcome: timeout}
				}}
				for member := range test.want {
					pool.Paths[member] = &result.Path{}
				}
				pool.Converge(t.Context(), testWindow())
				for member, want := range test.want {
					got := pool.Paths[member]
					NewWithT(t).Expect(got.Outcome).To(Equal(want), member)
				}
			})
		})
	}
}
