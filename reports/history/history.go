// Package history reads many reports as a series: what is flaky, since when, and what changed.
package history

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const schemaVersion = 1

// History is a series of runs. Its JSON form is the output of the command.
type History struct {
	SchemaVersion int `json:"schemaVersion"`
	// Notice is set if any run had stand-ins.
	Notice string `json:"notice,omitempty"`
	// Runs has the oldest first.
	Runs []*Run `json:"runs"`
	// Specs has the broken ones first, then the flaky, the fixed and the stable.
	Specs []Spec `json:"specs"`
	// Untested names the specs that no run shows green or red.
	Untested []string `json:"untested"`
	// Causes has the most frequent first.
	Causes []Cause `json:"causes"`
	// LeftOut says which files could not be used, and why.
	LeftOut []string `json:"leftOut"`
}

// Spec is how one spec has fared.
type Spec struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	Green int    `json:"green"`
	Red   int    `json:"red"`
	// FailurePercent leaves out the runs that are neither green nor red.
	FailurePercent float64 `json:"failurePercent"`
	// FirstRed begins the present failure of a broken spec, and the last failure of a fixed one. For a flaky spec it
	// is the first of all. LastGreen is the green run before it, if there is one.
	LastGreen *RunRef `json:"lastGreen,omitempty"`
	FirstRed  *RunRef `json:"firstRed,omitempty"`
	// Changes are those between LastGreen and FirstRed. What seldom changes comes first.
	Changes []result.Difference `json:"changes"`
	// GreenAgain is the run since which a fixed spec is green.
	GreenAgain *RunRef `json:"greenAgain,omitempty"`
	// Results has one entry for each of the runs.
	Results []Result `json:"results"`
}

// Cause is the failures that have one finding on one class of node.
type Cause struct {
	ID        string    `json:"id"`
	NodeClass NodeClass `json:"nodeClass"`
	Runs      int       `json:"runs"`
	First     RunRef    `json:"first"`
	Last      RunRef    `json:"last"`
	Specs     []string  `json:"specs"`
}

var states = []State{Broken, Flaky, Fixed, Stable}

// Read finds the reports under the folders. It fails only if there is none.
func Read(ctx context.Context, folders []string) (*History, error) {
	found, err := findFiles(ctx, folders)
	if err != nil {
		return nil, err
	}
	runs, err := found.read(ctx)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		text := "there is no report.json of hybrid-e2e under " + layout.List(folders) + ": give the folder that holds the runs' artifacts, unpacked"
		if leftOut := found.leftOut(); len(leftOut) > 0 {
			text += "; left out: " + layout.List(leftOut)
		}
		return nil, errors.New(text)
	}
	history := of(runs)
	history.LeftOut = found.leftOut()
	return guard.Sanitize(history), nil
}

func of(runs []*Run) *History {
	slices.SortStableFunc(runs, func(a, b *Run) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	// Folders may overlap, or hold a copy of the latest report.
	runs = slices.CompactFunc(runs, func(a, b *Run) bool { return a.ID == b.ID && a.Started.Equal(b.Started) })
	h := &History{SchemaVersion: schemaVersion, Runs: runs, Causes: causesOf(runs)}
	if slices.ContainsFunc(runs, func(run *Run) bool { return run.environment.Notice != "" || run.environment.Cluster.HasStandIns() }) {
		h.Notice = result.StandInNotice
	}
	changes := newChangeLog(runs)
	names, outcomes := bySpec(runs)
	for _, name := range names {
		if spec := h.judge(name, outcomes[name], changes); spec.State == "" {
			h.Untested = append(h.Untested, name)
		} else {
			h.Specs = append(h.Specs, spec)
		}
	}
	slices.SortStableFunc(h.Specs, func(a, b Spec) int { return slices.Index(states, a.State) - slices.Index(states, b.State) })
	return h
}

// bySpec returns the names in the order of the latest run, and each spec's outcome in every run, or nil.
func bySpec(runs []*Run) (names []string, outcomes map[string][]*specResult) {
	outcomes = map[string][]*specResult{}
	for i, run := range slices.Backward(runs) {
		for j, spec := range run.specs {
			if outcomes[spec.name] == nil {
				names, outcomes[spec.name] = append(names, spec.name), make([]*specResult, len(runs))
			}
			outcomes[spec.name][i] = &run.specs[j]
		}
	}
	return names, outcomes
}

// judge gives no state to a spec that was never green or red.
func (h *History) judge(name string, outcomes []*specResult, changes *changeLog) Spec {
	spec := Spec{Name: name}
	// A case of set-up is in a report only if it did not pass.
	failsOnlyWhenPresent := slices.ContainsFunc(outcomes, func(o *specResult) bool { return o != nil && o.ofSetup && o.result == Red })
	for i, outcome := range outcomes {
		switch {
		case outcome != nil:
			spec.Results = append(spec.Results, outcome.result)
		case failsOnlyWhenPresent && slices.ContainsFunc(h.Runs[i].specs, func(s specResult) bool { return s.result == Green }):
			spec.Results = append(spec.Results, Green)
		default:
			spec.Results = append(spec.Results, Neither)
		}
	}
	streaks := streaksOf(spec.Results)
	if len(streaks) == 0 {
		return spec
	}
	spec.Green, spec.Red = count(streaks, Green), count(streaks, Red)
	spec.FailurePercent = 100 * float64(spec.Red) / float64(spec.Green+spec.Red)
	spec.State = stateOf(streaks, func(before, after int) bool { return len(changes.between(before, after)) > 0 })
	if spec.State == Broken && outcomes[streaks[len(streaks)-1].last].passedInSomeRounds {
		spec.State = Flaky
	}

	red := slices.IndexFunc(streaks, func(s streak) bool { return s.result == Red })
	switch spec.State {
	case Stable:
		return spec
	case Broken:
		red = len(streaks) - 1
	case Fixed:
		red = len(streaks) - 2
		spec.GreenAgain = &h.Runs[streaks[red+1].first].RunRef
	}
	spec.FirstRed = &h.Runs[streaks[red].first].RunRef
	if red > 0 {
		spec.LastGreen, spec.Changes = &h.Runs[streaks[red-1].last].RunRef, changes.between(streaks[red-1].last, streaks[red].first)
	}
	return spec
}

func causesOf(runs []*Run) []Cause {
	var causes []Cause
	for _, run := range runs {
		for _, spec := range run.specs {
			for _, class := range spec.classes {
				i := slices.IndexFunc(causes, func(c Cause) bool { return c.ID == spec.cause && c.NodeClass == class })
				if i < 0 {
					i, causes = len(causes), append(causes, Cause{ID: spec.cause, NodeClass: class, First: run.RunRef})
				}
				cause := &causes[i]
				if cause.Last != run.RunRef {
					cause.Last, cause.Runs = run.RunRef, cause.Runs+1
				}
				if !slices.Contains(cause.Specs, spec.name) {
					cause.Specs = append(cause.Specs, spec.name)
				}
			}
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return b.Runs - a.Runs })
	return causes
}
