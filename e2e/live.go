package e2e

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// liveRun is a call of Run that goes on in the background, while Ginkgo's specs await their results.
// It keeps its fixtures, and holds back its reports, until finish.
type liveRun struct {
	options Options
	cancel  context.CancelFunc
	// These are closed in this order, though a run that fails early closes only the last.
	started, judged, finishing, ended chan struct{}

	pass atomic.Pointer[pass]
	// onePass is set before started. Otherwise a spec that has passed may still fail in a later pass.
	onePass bool
	// results is set before judged, and added before finishing.
	results result.Report
	added   []result.Spec
	// report and err are what Run returned.
	report *result.Report
	err    error
}

type pass struct {
	env    *engine.Env
	runner *engine.Runner
}

// startRun returns at once. The run outlives the Ginkgo node that starts it.
func startRun(ctx context.Context, options Options) *liveRun {
	l := &liveRun{
		options: options,
		started: make(chan struct{}), judged: make(chan struct{}), finishing: make(chan struct{}), ended: make(chan struct{}),
	}
	options.live = l
	ctx, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(l.ended)
		l.report, l.err = Run(ctx, options)
	}()
	return l
}

func (l *liveRun) beginPass(r *round, runner *engine.Runner) {
	if l.pass.Swap(&pass{r.env, runner}) == nil {
		l.onePass = r.Repeat <= 1 && !slices.ContainsFunc(r.specs, isDisruption)
		close(l.started)
	}
}

// holdReports hands the results to the specs, and returns those that were added meanwhile.
func (l *liveRun) holdReports(report *result.Report) []result.Spec {
	l.results = *report
	close(l.judged)
	<-l.finishing
	return l.added
}

// awaitStart tells whether specs have begun to run.
func (l *liveRun) awaitStart(ctx context.Context) bool {
	select {
	case <-l.started:
	case <-l.judged:
	case <-l.ended:
	case <-ctx.Done():
	}
	return l.pass.Load() != nil
}

// awaitResults tells whether all specs have ended, and their failures have been diagnosed.
func (l *liveRun) awaitResults(ctx context.Context) bool {
	select {
	case <-l.judged:
		return true
	case <-l.ended:
	case <-ctx.Done():
	}
	return false
}

// await returns a pass as soon as it is final, and any other result once its cause is known.
func (l *liveRun) await(ctx context.Context, spec *engine.Spec) (result.Spec, bool) {
	if l.onePass {
		if outcome, _ := l.pass.Load().runner.Await(ctx, spec); outcome.State == result.Passed {
			return outcome, true
		}
	}
	if l.awaitResults(ctx) {
		for _, outcome := range l.results.Specs {
			if outcome.Name == spec.Name() {
				return outcome, true
			}
		}
	}
	return result.Spec{}, false
}

// finish writes the reports and cleans up. It returns what would give the command an exit status other than 0.
func (l *liveRun) finish(ctx context.Context) error {
	defer context.AfterFunc(ctx, l.cancel)()
	close(l.finishing)
	<-l.ended
	l.cancel()
	if l.report == nil {
		return l.err
	}
	return errors.Join(l.options.Accept(l.report), l.err)
}
