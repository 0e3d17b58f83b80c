package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Runner runs each spec at most once, as soon as its prerequisites have ended. Specs wait side by side,
// so a dead path costs one wait however many specs cross it.
type Runner struct {
	env   *Env
	tasks map[Key]*task
	// alerted holds the pod errors that have been shown.
	alerted sync.Map
}

type task struct {
	spec     *Spec
	attempt  sync.Once
	conclude sync.Once
	// attempted is what the spec found, and outcome that in the light of its control.
	attempted, outcome result.Spec
	// ready is when the fixtures that this spec checks were ready.
	ready   time.Time
	running atomic.Pointer[T]
	// done is closed once outcome is set.
	done chan struct{}
}

// NewRunner returns a runner for one set of fixtures.
func NewRunner(env *Env, catalog Catalog) *Runner {
	r := &Runner{env: env, tasks: map[Key]*task{}}
	for _, spec := range catalog {
		r.tasks[spec.Key] = &task{spec: spec, done: make(chan struct{})}
	}
	return r
}

// Fixtures returns the shared fixtures that the specs would deploy.
func Fixtures(env *Env, specs []*Spec) []fixtures.Kind {
	var kinds []fixtures.Kind
	for _, spec := range Runnable(env, specs) {
		kinds = append(kinds, spec.Uses...)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// Runnable returns the specs whose needs the cluster meets.
func Runnable(env *Env, specs []*Spec) []*Spec {
	return slices.DeleteFunc(slices.Clone(specs), func(spec *Spec) bool {
		_, missing := spec.Unmet(env)
		return missing != ""
	})
}

// Run returns the results of the specs, in their order.
func (r *Runner) Run(ctx context.Context, specs []*Spec) []result.Spec {
	// With no Windows node the run has failed already, and should cost no public address.
	if len(r.env.Nodes(result.Windows)) > 0 {
		for _, kind := range Fixtures(r.env, specs) {
			// A kubelet pulls one image at a time, and IIS would keep the probe pods waiting for minutes.
			if kind != fixtures.IISPods {
				// The specs that use the fixture report its error.
				go func() { _, _ = r.env.Deploy(ctx, kind) }()
			}
		}
	}
	return r.results(ctx, specs, r.env.Progress.Spec)
}

// Await returns the result that Run gives the spec, or false if ctx ends first.
func (r *Runner) Await(ctx context.Context, spec *Spec) (result.Spec, bool) {
	select {
	case <-r.tasks[spec.Key].done:
		return r.tasks[spec.Key].outcome, true
	case <-ctx.Done():
		return result.Spec{}, false
	}
}

// RunOne runs a spec that has no prerequisite, with a deadline that starts now.
func RunOne(ctx context.Context, env *Env, spec *Spec) result.Spec {
	t := &T{Env: env, Spec: spec, Alerted: new(sync.Map)}
	t.StartDeadlineAt(time.Now())
	return t.run(ctx)
}

// Controls runs the Linux twins of the failed specs that the focus left out, for diagnosis to compare with.
func (r *Runner) Controls(ctx context.Context, specs []*Spec) []result.Spec {
	var controls []*Spec
	for _, spec := range specs {
		if outcome := r.tasks[spec.Key].outcome; outcome.State != result.Failed || outcome.HarnessError || spec.From == "" || spec.Serial {
			continue
		}
		twin := spec.Key
		if twin.From != Outside {
			twin.From = result.Linux
		}
		if twin.To != "" {
			twin.To = result.Linux
		}
		if control := r.tasks[twin]; control != nil && !slices.Contains(specs, control.spec) && !slices.Contains(controls, control.spec) {
			controls = append(controls, control.spec)
		}
	}
	return r.results(ctx, controls, func(result.Spec) {})
}

func (r *Runner) results(ctx context.Context, specs []*Spec, report func(result.Spec)) []result.Spec {
	outcomes := make([]result.Spec, len(specs))
	run := func(i int) {
		outcomes[i] = r.concluded(ctx, specs[i].Key).outcome
		report(outcomes[i])
	}
	// A profile waits for the one before, whose verdicts must not depend on the churn that it causes.
	for profile := range Profile(len(profileNames)) {
		var running sync.WaitGroup
		for i, spec := range specs {
			if !spec.Serial && spec.Profile == profile {
				running.Go(func() { run(i) })
			}
		}
		running.Wait()
	}
	for i, spec := range specs {
		if spec.Serial {
			run(i)
		}
	}
	return outcomes
}

func (r *Runner) concluded(ctx context.Context, key Key) *task {
	task := r.tasks[key]
	task.conclude.Do(func() {
		defer close(task.done)
		if r.needsProofOfRoute(task.spec) {
			task.outcome = r.judgeFromOutside(ctx, task)
		} else {
			task.outcome = r.attempted(ctx, task)
		}
		if key.Stage == result.StageSandbox && key.Check == result.CheckUniqueAddress {
			r.env.noteNodesWithoutPods(task.outcome.Paths)
		}
	})
	return task
}

func (r *Runner) attempted(ctx context.Context, task *task) result.Spec {
	task.attempt.Do(func() { task.attempted, task.ready = r.try(ctx, task.spec, r.needsProofOfRoute(task.spec)) })
	return task.attempted
}

// try returns what the spec found, and when the fixtures that it checks were ready.
func (r *Runner) try(ctx context.Context, spec *Spec, routeUnknown bool) (result.Spec, time.Time) {
	t := &T{Env: r.env, Spec: spec, Alerted: &r.alerted, routeUnknown: routeUnknown}
	r.tasks[spec.Key].running.Store(t)
	var prerequisites sync.WaitGroup
	for _, prerequisite := range spec.After {
		prerequisites.Go(func() { r.concluded(ctx, prerequisite.Key) })
	}
	prerequisites.Wait()
	for _, prerequisite := range spec.After {
		t.dependOn(prerequisite, r.tasks[prerequisite.Key].outcome, r.tasks[prerequisite.Key].ready)
	}
	if spec.Profile != Core {
		// It may have waited long for its turn.
		t.StartDeadlineAt(time.Now())
	}
	outcome := t.run(ctx)
	if !t.probed.Load() {
		return outcome, time.Now()
	}
	return outcome, t.DeadlineStart
}
