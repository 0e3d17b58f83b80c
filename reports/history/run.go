package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Result is what one run says of one spec.
type Result string

// The results.
const (
	Green Result = "green"
	Red   Result = "red"
	// Neither is for a spec that was absent, skipped or blocked, that could not be probed, or whose run ended in an error.
	Neither Result = "neither"
)

// Run is what is kept of one report.
type Run struct {
	RunRef
	Verdict result.Verdict `json:"verdict"`
	// Figures are named as in a comparison.
	Figures []result.Metric `json:"figures"`
	// Changes are those since the last run that reached its cluster.
	Changes []result.Difference `json:"changes"`

	// environment is the report without its specs, findings and events.
	environment *result.Report
	specs       []specResult
}

// RunRef points to a run.
type RunRef struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Path    string    `json:"path"`
}

type specResult struct {
	name    string
	result  Result
	ofSetup bool
	// passedInSomeRounds marks a spec that failed under --repeat, but not every time.
	passedInSomeRounds bool
	// cause and classes are set if it is red.
	cause   string
	classes []NodeClass
}

// NodeClass stands for nodes, whose names differ in every new cluster. It is empty for a cause that lies on no node.
type NodeClass struct {
	OS result.OS `json:"os,omitempty"`
	// Build is that of Windows without its patch level, such as 10.0.20348.
	Build string `json:"build,omitempty"`
	Zone  string `json:"zone,omitempty"`
}

func classOf(node result.Node) NodeClass {
	class := NodeClass{OS: node.OS, Zone: node.Zone}
	if parts := strings.Split(node.Build, "."); node.OS == result.Windows {
		class.Build = strings.Join(parts[:min(len(parts), 3)], ".")
	}
	return class
}

func (c NodeClass) String() string {
	text := cmp.Or(strings.TrimSpace(string(c.OS)+" "+c.Build), "no particular node")
	if c.Zone != "" {
		text += " in " + c.Zone
	}
	return text
}

func summarize(path string, report *result.Report) *Run {
	run := &Run{
		RunRef: RunRef{report.Run.ID, report.Run.Started.UTC(), path}, Verdict: report.Verdict,
		environment: &result.Report{Notice: report.Notice, Run: report.Run, Cluster: report.Cluster, ClusterAfter: report.ClusterAfter},
	}
	if report.Verdict == result.VerdictError {
		return run
	}
	run.Figures = compare.Figures(report.Specs)
	for _, spec := range report.Specs {
		outcome := specResult{name: spec.Name, result: Neither, ofSetup: spec.Stage == result.StageSetup}
		switch {
		case spec.State == result.Passed:
			outcome.result = Green
		case spec.State == result.Failed && !spec.HarnessError:
			finding := findingOf(spec, report)
			outcome.result, outcome.cause, outcome.classes = Red, finding.ID, classesOf(finding.Nodes, report.Cluster.Nodes)
			outcome.passedInSomeRounds = spec.Rounds != nil && spec.Rounds.Failed < spec.Rounds.Tried
		}
		run.specs = append(run.specs, outcome)
	}
	return run
}

// findingOf takes the run's error that is closest to the spec, since a report does not tie the two together.
func findingOf(spec result.Spec, report *result.Report) result.Finding {
	var ends []string
	for _, path := range spec.Paths {
		if path.Outcome.Broken() {
			ends = append(ends, path.From, path.To)
		}
	}
	ends = slices.Compact(slices.Sorted(slices.Values(ends)))
	quotes := func(like func(result.Spec) bool) func(result.Finding) bool {
		return func(finding result.Finding) bool {
			return slices.ContainsFunc(report.Specs, func(other result.Spec) bool {
				return like(other) && slices.ContainsFunc(finding.Evidence, func(e result.Evidence) bool { return e.Source == other.Name })
			})
		}
	}
	errors := slices.DeleteFunc(slices.Clone(report.Findings), func(f result.Finding) bool { return f.Severity != result.SeverityError })
	for _, isClose := range []func(result.Finding) bool{
		quotes(func(other result.Spec) bool { return other.Name == spec.Name }),
		quotes(func(other result.Spec) bool { return other.Stage == spec.Stage && other.Check == spec.Check }),
		quotes(func(other result.Spec) bool { return other.Stage == spec.Stage }),
		func(f result.Finding) bool {
			return slices.ContainsFunc(f.Nodes, func(node string) bool { return slices.Contains(ends, node) })
		},
		func(result.Finding) bool { return true },
	} {
		if i := slices.IndexFunc(errors, isClose); i >= 0 {
			return errors[i]
		}
	}
	return result.Finding{ID: "unknown", Nodes: ends}
}

func classesOf(names []string, nodes []result.Node) []NodeClass {
	var classes []NodeClass
	for _, node := range nodes {
		if class := classOf(node); !slices.Contains(classes, class) && slices.Contains(names, node.Name) {
			classes = append(classes, class)
		}
	}
	if classes == nil {
		return []NodeClass{{}}
	}
	return classes
}
