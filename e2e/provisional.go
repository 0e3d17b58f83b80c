package e2e

import (
	"context"
	"slices"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/collect"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// provisionalSnapshotTime leaves room for the follow-up probes within 45 s of a path's first failure.
const provisionalSnapshotTime = 10 * time.Second

// showProvisionalCauses diagnoses each stage in which a path keeps failing, while its wait goes on, until stop is called.
func (r *round) showProvisionalCauses(ctx context.Context, runner *engine.Runner) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		diagnosed := map[result.Stage]bool{}
		for probe.Sleep(ctx, time.Second) == nil {
			due := false
			for _, spec := range runner.Overdue(r.specs, r.env.Waits.Provisional) {
				// An outage is what a disruption is expected to cause.
				due, diagnosed[spec.Stage] = due || !diagnosed[spec.Stage] && !isDisruption(spec), true
			}
			if due {
				// Paths that have one fault do not all start at the same moment.
				r.showProvisionalCause(ctx, runner.Interim(r.specs, r.env.Waits.Provisional/4))
			}
		}
	}()
	return func() {
		cancel()
		<-ended
	}
}

func (r *round) showProvisionalCause(ctx context.Context, specs []result.Spec) {
	for _, finding := range r.errorsOf(ctx, specs, provisionalSnapshotTime) {
		if ctx.Err() == nil {
			r.progress.Provisional(finding)
		}
	}
}

// errorsOf diagnoses specs that need not have ended, and records nothing.
func (r *round) errorsOf(ctx context.Context, specs []result.Spec, snapshotTime time.Duration) []result.Finding {
	run := r.runSoFar(specs, nil)
	taking, cancel := context.WithTimeout(ctx, snapshotTime)
	defer cancel()
	snapshot, err := collect.Take(taking, r.target, r.collectOptions(run))
	if err != nil {
		snapshot = r.watchedSnapshot(run)
	}
	r.followUp(ctx, snapshot)
	return slices.DeleteFunc(diagnose.Findings(snapshot), func(finding result.Finding) bool { return finding.Severity != result.SeverityError })
}
