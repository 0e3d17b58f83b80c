package suites

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// T is one run of one spec.
type T struct {
	*Env
	Spec *Spec

	gates   []gate
	alerted *sync.Map
	// opened is when the spec's fixtures were ready, which starts the deadline of its paths.
	opened time.Time
	probed atomic.Bool
	// changing marks a spec that probes while the nodes are still programming its changes.
	changing bool
	// routeUnknown marks a spec from outside for which nothing has shown yet that there is a route.
	routeUnknown bool
	// answering holds, for each node, a check of whether its agent is there.
	answering sync.Map

	mu      sync.Mutex
	outcome result.Spec
}

// Skip ends the spec as skipped, once Run returns. lacks is one of Requirable, or "" for a limit of Windows.
func (t *T) Skip(kind result.SkipKind, lacks, reason string) {
	t.end(result.Spec{State: result.Skipped, SkipKind: kind, Lacks: lacks, Message: reason})
}

// Fail ends the spec as failed, for a reason that belongs to no path.
func (t *T) Fail(reason string) { t.end(result.Spec{State: result.Failed, Message: reason}) }

// Error ends the spec as one that the harness could not carry out.
func (t *T) Error(err error) {
	t.end(result.Spec{State: result.Failed, HarnessError: true, Message: err.Error()})
}

func (t *T) end(as result.Spec) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.outcome.State == "" {
		t.outcome.State, t.outcome.Message, t.outcome.HarnessError = as.State, as.Message, as.HarnessError
		t.outcome.SkipKind, t.outcome.Lacks = as.SkipKind, as.Lacks
	}
}

// Warn notes something that the user should know, but that fails nothing.
func (t *T) Warn(warning string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.outcome.Warnings, warning) {
		t.outcome.Warnings = append(t.outcome.Warnings, warning)
	}
}

// Measure records a figure.
func (t *T) Measure(metric result.Metric) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outcome.Metrics = append(t.outcome.Metrics, metric)
}

func (t *T) restOn(prerequisite Prerequisite, outcome result.Spec, ready time.Time) {
	gate := newGate(prerequisite, outcome)
	t.gates = append(t.gates, gate)
	t.openAt(ready)
	switch {
	case gate.whole != "":
		t.end(result.Spec{State: result.Blocked, Message: gate.whole})
	case passesOn(outcome.Lacks):
		t.Skip(outcome.SkipKind, outcome.Lacks, outcome.Message)
	}
}

func (t *T) openAt(ready time.Time) {
	if ready.After(t.opened) {
		t.opened = ready
	}
}

func (t *T) run(ctx context.Context) result.Spec {
	started := time.Now()
	if need, missing := t.Spec.unmet(t.Env); missing != "" {
		t.outcome = result.Spec{}
		t.Skip(need.Kind, need.Name, missing)
	}
	for _, kind := range t.Spec.Uses {
		if t.outcome.State == "" && ctx.Err() == nil {
			deployed, err := t.Deploy(ctx, kind)
			if t.openAt(deployed); err != nil {
				t.Error(err)
			}
		}
	}
	if t.outcome.State == "" && ctx.Err() == nil {
		t.Spec.Run(ctx, t)
	}

	outcome := t.outcome
	if outcome.State == "" {
		judge(&outcome)
	}
	if cut := outcome.HarnessError || len(outcome.Paths) == 0; cut && ctx.Err() != nil {
		outcome.State, outcome.SkipKind, outcome.Lacks, outcome.HarnessError = result.Skipped, result.SkipInterrupted, "", false
		if len(outcome.Paths) == 0 {
			outcome.Message = "not run: " + context.Cause(ctx).Error()
		}
	}
	outcome.Name, outcome.Labels, outcome.Stage, outcome.Check = t.Spec.Name(), t.Spec.Labels(), t.Spec.Stage, t.Spec.Check
	outcome.Started, outcome.Seconds = started, time.Since(started).Round(time.Millisecond).Seconds()
	slices.Sort(outcome.Warnings)
	slices.SortFunc(outcome.Metrics, func(a, b result.Metric) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Node, b.Node)) })
	return outcome
}

// judge gives a spec the state that its paths call for.
func judge(outcome *result.Spec) {
	where := func(holds func(result.Outcome) bool) []result.Path {
		return slices.DeleteFunc(slices.Clone(outcome.Paths), func(path result.Path) bool { return !holds(path.Outcome) })
	}
	with := func(wanted result.Outcome) []result.Path {
		return where(func(outcome result.Outcome) bool { return outcome == wanted })
	}
	if broken := where(result.Outcome.Broken); len(broken) > 0 {
		outcome.State, outcome.Message = result.Failed, describe(broken)
	} else if unprobed := with(result.CouldNotProbe); len(unprobed) > 0 {
		outcome.State, outcome.Message, outcome.HarnessError = result.Failed, describe(unprobed), true
	} else if len(with(result.OK)) > 0 {
		outcome.State = result.Passed
	} else if blocked := with(result.PathBlocked); len(blocked) > 0 {
		outcome.State, outcome.Message = result.Blocked, blocked[0].Detail
	} else if len(outcome.Paths) > 0 {
		outcome.State, outcome.SkipKind, outcome.Message = result.Skipped, result.SkipWindowsLimit, outcome.Paths[0].Detail
	} else {
		outcome.State, outcome.SkipKind, outcome.Lacks = result.Skipped, result.SkipLacking, lacksNodes
		outcome.Message = "the cluster has too few nodes of that system for this spec"
	}
}

func describe(paths []result.Path) string {
	const shown = 8
	var lines []string
	for _, path := range paths[:min(len(paths), shown)] {
		if path.Outcome == result.NotReady {
			lines = append(lines, ends(path)+": "+path.Detail)
		} else {
			lines = append(lines, fmt.Sprintf("%s: %s: %s", ends(path), path.Outcome, path.Detail))
		}
	}
	if len(paths) > shown {
		lines = append(lines, fmt.Sprintf("and %d more paths", len(paths)-shown))
	}
	return strings.Join(lines, "\n")
}

func ends(path result.Path) string {
	text := path.From
	if path.Via != "" {
		text += " -> " + path.Via
	}
	if path.To != path.From {
		text += " -> " + path.To
	}
	if path.Variant != "" {
		text += " (" + path.Variant + ")"
	}
	return text
}

func (t *T) anyBroken() bool {
	return slices.ContainsFunc(t.outcome.Paths, func(path result.Path) bool {
		return path.Outcome.Broken() || path.Outcome == result.CouldNotProbe
	})
}
