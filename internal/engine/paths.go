package engine

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Paths is a group of the paths that a spec follows through its steps.
type Paths []*Path

// Follow runs steps whose paths are each judged as a whole, such as "open, then denied, then open again".
// A path that fails a step takes no further part, and the others go on. If all are blocked, nothing runs.
func (t *T) Follow(ctx context.Context, routes []Route, run func(*Steps)) {
	paths := Paths(t.Begin(routes))
	if unblocked := paths.Where(func(p *Path) bool { return p.Result.Outcome != result.PathBlocked }); len(unblocked) > 0 {
		for _, path := range unblocked {
			path.Pass()
		}
		run(&Steps{T: t, Planned: routes, Followed: unblocked})
	}
	t.record(ctx, paths)
}

// Only narrows the next step to some of the followed paths.
func (s *Steps) Only(keep func(*Path) bool) *Steps {
	narrowed := *s
	narrowed.Followed = s.Followed.Where(keep)
	return &narrowed
}

// Where returns the paths that keep accepts.
func (c Paths) Where(keep func(*Path) bool) Paths {
	return slices.DeleteFunc(slices.Clone(c), func(p *Path) bool { return !keep(p) })
}

// Each takes the paths that have not failed, side by side.
func (c Paths) Each(take func(*Path)) {
	var group errgroup.Group
	group.SetLimit(parallelPaths)
	for _, path := range c.Where((*Path).OK) {
		group.Go(func() error {
			path.try(func(p *Path) { p.keepSlowest(take) })
			return nil
		})
	}
	_ = group.Wait()
}

// keepSlowest takes a step, and leaves the path with the timing of its slowest step so far.
func (p *Path) keepSlowest(take func(*Path)) {
	earlier, wasLate := p.Result.FirstSuccessSeconds, p.Result.Late
	p.Result.FirstSuccessSeconds = nil
	take(p)
	if latest := p.Result.FirstSuccessSeconds; latest == nil || earlier != nil && *earlier > *latest {
		p.Result.FirstSuccessSeconds = earlier
	}
	p.Result.Late = p.Result.Late || wasLate
}

// NoError ends the paths that have not failed if there is an error, and tells whether there was none.
func (c Paths) NoError(err error) bool {
	if err != nil {
		c.Each(func(p *Path) { p.Error(err) })
	}
	return err == nil
}

// Block ends the paths that have not failed as blocked.
func (c Paths) Block(reason string) {
	c.Each(func(p *Path) { p.Conclude(result.PathBlocked, reason) })
}

// NoteStep says, of a path that has just failed, at which step that was.
func (p *Path) NoteStep(moment string) {
	if !p.OK() && moment != "" {
		p.Result.Detail = moment + ": " + p.Result.Detail
	}
}

// InNamespace has the path await, and probe from, the pods of the given namespace.
func (p *Path) InNamespace(set *fixtures.Set, do func(*Path)) {
	view := *p
	view.T = &T{Env: &Env{Set: set, Progress: p.T.Progress, Recognise: p.T.Recognise}, Spec: p.T.Spec, Alerted: p.T.Alerted, DeadlineStart: p.T.DeadlineStart}
	do(&view)
	p.Probed = view.Probed
	for _, refusal := range view.T.Outcome.Refusals {
		p.T.noteRefusal(&refusal)
	}
	for _, warning := range view.T.Outcome.Warnings {
		p.T.Warn(warning)
	}
}
