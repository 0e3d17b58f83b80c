package compare

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// nightly has a Windows node, named after the night, and a path to it for each outcome.
func nightly(night string, outcomes ...result.Outcome) *result.Report {
	report := &result.Report{Verdict: result.VerdictPass, Specs: []result.Spec{{Name: "it", State: result.Passed}}}
	for i, outcome := range outcomes {
		node := result.Node{Name: fmt.Sprint(night, i), OS: result.Windows, Build: fmt.Sprint("10.0.", i)}
		if outcome == result.PathSkipped {
			node.Untested = "cordoned"
		}
		report.Cluster.Nodes = append(report.Cluster.Nodes, node)
		report.Specs[0].Paths = append(report.Specs[0].Paths, result.Path{From: "linux", To: node.Name, Outcome: outcome})
		if outcome.Broken() {
			report.Verdict, report.Specs[0].State = result.VerdictFail, result.Failed
		}
	}
	return report
}

func failingRounds(failed int) *result.Report {
	report := nightly("a", result.Timeout)
	report.Specs[0].Rounds = &result.Rounds{Rate: result.Rate{Tried: 3, Failed: failed, FailurePercent: float64(failed) * 100 / 3}}
	return report
}

func TestLostCoverageAndWorseRatesAreRegressions(t *testing.T) {
	g := NewWithT(t)
	const ok, broken, untested = result.OK, result.Timeout, result.PathSkipped
	for name, c := range map[string]struct {
		before, after *result.Report
		want          result.ChangeKind
	}{
		"more rounds fail":            {failingRounds(1), failingRounds(3), FailingMore},
		"fewer rounds fail":           {failingRounds(3), failingRounds(1), StillFailing},
		"more paths, with new names":  {nightly("a", broken, ok, ok, ok), nightly("b", broken, broken, broken, broken), FailingMore},
		"the same share":              {nightly("a", broken, ok), nightly("b", ok, broken, ok, broken), StillFailing},
		"the broken node is cordoned": {nightly("a", ok, broken), nightly("a", ok, untested), LessCovered},
		"another node took its place": {nightly("a", ok, broken), nightly("a", ok, untested, ok), LessCovered},
		"a node is missing":           {nightly("a", ok, ok), nightly("b", ok), LessCovered},
		"a cure, with new names":      {nightly("a", ok, broken), nightly("b", ok, ok), Fixed},
	} {
		got := compared(t, c.before, c.after)
		g.Expect(got.Changes[0].Kind).To(Equal(c.want), name)
		g.Expect(got.Regressed).To(Equal((c.want == FailingMore || c.want == LessCovered)), "%s: got %+v", name, got)
	}
}

func TestTheEnvironmentIsThatOfTheTestedNodes(t *testing.T) {
	got := compared(t, nightly("a", result.OK, result.PathSkipped), nightly("a", result.PathSkipped, result.OK))
	NewWithT(t).Expect(got.Environment).To(ContainElement(result.Difference{Name: "Windows build", Old: "10.0.0", New: "10.0.1"}))
}
