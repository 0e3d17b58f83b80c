package probe

import (
	"cmp"
	"context"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Streak is how many successes in a row make a path converge.
const Streak = 3

// Window is the time that a path has to converge.
type Window struct {
	// Opened is when the path's fixture was ready. Specs on one fixture share it, and so its deadline.
	Opened time.Time
	Limit  time.Duration
	// LeastTries is how many failures it takes for Limit to end a path, if not Streak.
	LeastTries int
	// Late is how long after Opened a path may still fail without earning a warning.
	Late time.Duration
	// Pause follows each attempt that did not succeed.
	Pause time.Duration
	// Reconnect is how long the harness may be unable to probe.
	Reconnect time.Duration
}

// Observation is the judged result of one attempt.
type Observation struct {
	Outcome result.Outcome
	Detail  string
	// HTTPStatus is set with the outcome BadStatus.
	HTTPStatus int
	// Want is the same judgement for someone who repeats the probe, where the agent can make it.
	Want *agent.Want
}

// Wanting sets Want.
func (o Observation) Wanting(want agent.Want) Observation {
	o.Want = &want
	return o
}

// tracker keeps the clock of one path or pool.
type tracker struct {
	Window
	failures    int
	lastFailure time.Time
	blindSince  time.Time
}

// blind notes that the harness could not probe, and tells whether to give up.
func (t *tracker) blind(ctx context.Context) bool {
	if t.blindSince.IsZero() {
		t.blindSince = time.Now()
	}
	return time.Since(t.blindSince) >= t.Reconnect || Sleep(ctx, t.Pause) != nil
}

// failed notes a failure, and tells whether time is up. A path that starts after its deadline still gets a few tries.
func (t *tracker) failed(started time.Time) bool {
	t.failures++
	t.lastFailure = started
	return t.failures >= cmp.Or(t.LeastTries, Streak) && time.Since(t.Opened) >= t.Limit
}

// markIfLate times a late path from its last failure, whatever got through before that.
// A failure or two may be chance, which sampling judges.
func (t *tracker) markIfLate(path *result.Path) {
	failedUntil := t.lastFailure.Sub(t.Opened)
	if path.Late = t.failures >= Streak && failedUntil > t.Late; path.Late {
		path.FirstSuccessSeconds = new(max(*path.FirstSuccessSeconds, failedUntil.Round(time.Millisecond).Seconds()))
	}
}

// firstSuccess is the time since the window opened, unless the path never failed: how long it had
// worked before it was tried is unknown, so then only the attempt itself counts.
func (t *tracker) firstSuccess(started time.Time) *float64 {
	if t.failures > 0 {
		started = t.Opened
	}
	return new(time.Since(started).Round(time.Millisecond).Seconds())
}

// Converge repeats attempt until it succeeds Streak times in a row or the window closes, and fills in path.
func Converge(ctx context.Context, window Window, path *result.Path, attempt func(context.Context) Observation) {
	clock := tracker{Window: window}
	for streak := 0; streak < Streak; {
		started := time.Now()
		seen := attempt(ctx)
		path.Attempts++
		path.Outcome, path.Detail, path.HTTPStatus = seen.Outcome, seen.Detail, seen.HTTPStatus
		switch seen.Outcome {
		case result.OK:
			streak++
			if path.FirstSuccessSeconds == nil {
				path.FirstSuccessSeconds = clock.firstSuccess(started)
			}
		case result.CouldNotProbe:
			if clock.blind(ctx) {
				return
			}
			continue
		default:
			streak = 0
			if clock.failed(started) {
				return
			}
			if err := Sleep(ctx, window.Pause); err != nil {
				path.Outcome, path.Detail = result.CouldNotProbe, err.Error()+", after: "+seen.Detail
				return
			}
		}
		clock.blindSince = time.Time{}
	}
	clock.markIfLate(path)
}

// Sleep waits for d, or returns why ctx ended.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
