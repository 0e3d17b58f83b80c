// Package compare finds what changed between two runs.
package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	schemaVersion = 1
	maxDetail     = 500
)

// ErrNothingShared is returned for two reports that have no spec in common.
var ErrNothingShared = errors.New("the reports share no spec, so there is nothing to compare: check the profile and focus of both runs, and that both got past set-up")

// The kinds of change.
const (
	NewlyFailing result.ChangeKind = "newly-failing"
	// FailingMore failed before, and now fails in more of its rounds, on more of its paths, or on paths that worked.
	FailingMore  result.ChangeKind = "failing-more"
	NewlyBlocked result.ChangeKind = "newly-blocked"
	NewlySkipped result.ChangeKind = "newly-skipped"
	Missing      result.ChangeKind = "missing"
	// LessCovered was run in both, and now left out paths that it probed before.
	LessCovered  result.ChangeKind = "less-covered"
	Slower       result.ChangeKind = "slower"
	StillFailing result.ChangeKind = "still-failing"
	Fixed        result.ChangeKind = "fixed"
	// NewlyTested passes, and was absent or skipped.
	NewlyTested result.ChangeKind = "newly-tested"
)

// kinds has the worst first.
var kinds = []result.ChangeKind{NewlyFailing, FailingMore, NewlyBlocked, NewlySkipped, Missing, LessCovered, Slower, StillFailing, Fixed, NewlyTested}

// Comparison is what differs between an old run and a new one. Its JSON form is the output of compare.
type Comparison struct {
	SchemaVersion int `json:"schemaVersion"`
	// Notice is set if either run had stand-ins.
	Notice     string         `json:"notice,omitempty"`
	OldVerdict result.Verdict `json:"oldVerdict"`
	NewVerdict result.Verdict `json:"newVerdict"`
	result.Comparison
	// NewFindings are the errors and warnings that only the new run has.
	NewFindings []result.Finding `json:"newFindings"`
}

// Passes compares the specs from before and after a disruption. The specs of the disruption itself add their outages
// and their failures. It returns nil if the passes share no spec.
func Passes(before, after *result.Report, disruption []result.Spec) *result.Comparison {
	withFailures := *after
	withFailures.Specs = slices.Concat(layout.InState(disruption, result.Failed), after.Specs)
	c, err := Reports(before, &withFailures)
	if err != nil {
		return nil
	}
	c.Figures = figuresOfBoth(before.Specs, slices.Concat(disruption, after.Specs))
	return &c.Comparison
}

// Reports compares two reports from reports.Read.
func Reports(before, after *result.Report) (*Comparison, error) {
	c := &Comparison{
		SchemaVersion: schemaVersion, Notice: cmp.Or(after.Notice, before.Notice), OldVerdict: before.Verdict, NewVerdict: after.Verdict,
		Comparison:  result.Comparison{Changes: []result.Change{}, Figures: figuresOfBoth(before.Specs, after.Specs), Environment: Environment(before, after)},
		NewFindings: newFindings(before, after),
	}
	unmatched := map[string]result.Spec{}
	for _, spec := range before.Specs {
		unmatched[spec.Name] = spec
	}
	for _, spec := range after.Specs {
		if change := changeOf(unmatched[spec.Name], spec); change.Kind != "" {
			c.Changes = append(c.Changes, change)
		} else {
			c.Unchanged++
		}
		delete(unmatched, spec.Name)
	}
	if NeverStarted(after) {
		// Listing every spec as missing, and every fact that could not be read, would hide the one cause.
		c.Environment = slices.DeleteFunc(c.Environment, func(d result.Difference) bool { return d.New == "" })
		c.Regressed = c.regressions() > 0
		return c, nil
	}
	if len(unmatched) == len(before.Specs) {
		return nil, ErrNothingShared
	}
	lost := lostNodes(before, after)
	for _, spec := range before.Specs {
		if _, gone := unmatched[spec.Name]; !gone {
			continue
		}
		change := result.Change{Kind: Missing, Regression: spec.State != result.Skipped, Spec: spec.Name, Old: spec.State}
		// A case of set-up is reported only when it does not pass, so its absence is a cure if the run got as far on as many nodes.
		if spec.Stage == result.StageSetup && spec.State != result.Passed {
			change.Regression = false
			if lost == "" && !slices.ContainsFunc(after.Specs, failedSetup) {
				change.Kind = Fixed
			}
		}
		c.Changes = append(c.Changes, change)
	}
	if lost != "" {
		c.Changes = append(c.Changes, result.Change{Kind: LessCovered, Regression: true, Spec: "the run", Detail: lost})
	}
	slices.SortStableFunc(c.Changes, func(a, b result.Change) int { return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind) })
	c.Regressed = c.regressions() > 0 || (went(before) && !went(after))
	return c, nil
}

func failedSetup(spec result.Spec) bool {
	return spec.Stage == result.StageSetup && spec.State == result.Failed
}

func went(report *result.Report) bool {
	return report.Verdict == result.VerdictPass || report.Verdict == result.VerdictPartial
}

// changeOf gives no Kind if nothing changed. A spec that the old run lacked is the zero value.
func changeOf(before, after result.Spec) result.Change {
	change := result.Change{Spec: after.Name, Old: before.State, New: after.State, Detail: layout.Clip(after.Message, maxDetail)}
	switch after.State {
	case result.Failed:
		var workedBefore bool
		change.Paths, workedBefore = newlyBroken(before, after)
		worse, lost := higherShare(before, after), lostPaths(before, after)
		switch {
		case before.State != result.Failed || (before.HarnessError && !after.HarnessError):
			change.Kind, change.Regression = NewlyFailing, true
		case workedBefore:
			change.Kind, change.Regression, change.Detail = FailingMore, true, "now also "+layout.List(change.Paths)
		case worse != "":
			change.Kind, change.Regression, change.Detail = FailingMore, true, worse
		case lost != "":
			change.Kind, change.Regression, change.Detail = LessCovered, true, lost
		default:
			change.Kind = StillFailing
		}
	case result.Blocked:
		if before.State != result.Blocked {
			change.Kind, change.Regression = NewlyBlocked, before.State == result.Passed
		}
	case result.Skipped:
		// To stop testing what failed is no cure.
		if before.State != result.Skipped && (before.State != "" || after.Stage == result.StageSetup) {
			change.Kind, change.Regression = NewlySkipped, true
		}
	case result.Passed:
		switch lost := lostPaths(before, after); {
		case lost != "":
			change.Kind, change.Regression, change.Detail = LessCovered, true, lost
		case before.State == result.Failed, before.State == result.Blocked:
			change.Kind = Fixed
		case before.State == result.Passed:
			if change.Detail = slowdown(before, after); change.Detail != "" {
				change.Kind, change.Regression = Slower, true
			}
		default:
			change.Kind = NewlyTested
		}
	}
	return change
}

func newlyBroken(before, after result.Spec) (routes []string, anyWorkedBefore bool) {
	outcomes := map[string]result.Outcome{}
	for _, path := range before.Paths {
		outcomes[layout.Route(path)] = path.Outcome
	}
	for _, path := range after.Paths {
		route := layout.Route(path)
		if was, known := outcomes[route]; path.Outcome.Broken() && (!known || !was.Broken()) {
			routes = append(routes, fmt.Sprintf("%s: %s", route, path.Outcome))
			anyWorkedBefore = anyWorkedBefore || was == result.OK
		}
	}
	return routes, anyWorkedBefore
}

func newFindings(before, after *result.Report) []result.Finding {
	findings := []result.Finding{}
	old := map[[2]string]bool{}
	for _, finding := range before.Findings {
		old[[2]string{finding.ID, string(finding.Severity)}] = true
	}
	for _, finding := range after.Findings {
		if finding.Severity != result.SeverityInfo && !old[[2]string{finding.ID, string(finding.Severity)}] {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (c *Comparison) regressions() int {
	count := 0
	for _, change := range c.Changes {
		if change.Regression {
			count++
		}
	}
	return count
}

// NeverStarted tells whether a report is that of a new cluster whose network did not come up, so that no spec ran.
func NeverStarted(report *result.Report) bool {
	return len(report.Specs) == 1 && failedSetup(report.Specs[0]) && !report.Specs[0].HarnessError
}
