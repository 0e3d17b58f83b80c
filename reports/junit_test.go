package reports

import (
	"strings"
	"testing"

	"github.com/GoogleCloudPlatform/testgrid/metadata/junit"

	"github.com/hybrid-e2e/hybrid-e2e/internal/require"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// asTestGridSees reads the JUnit file with the parser of TestGrid and Spyglass.
func asTestGridSees(t *testing.T, report *result.Report) (junit.Suite, map[string]junit.Result) {
	t.Helper()
	suites, err := junit.Parse([]byte(contentOf(t, writeTo(t, t.TempDir(), report).junit)))
	require.OK(t, err)
	cases := map[string]junit.Result{}
	for _, testCase := range suites.Suites[0].Results {
		cases[testCase.Name] = testCase
	}
	return suites.Suites[0], cases
}

func TestJUnitGivesEachStateItsElement(t *testing.T) {
	report, err := Read(versionOne)
	require.OK(t, err)
	suite, cases := asTestGridSees(t, report)
	if suite.Tests != 5 || suite.Failures != 1 || suite.Time != 31.5 || !strings.Contains(suite.Name, "stand-ins") {
		t.Errorf("the suite is %q, with %d tests and %d failures in %v s", suite.Name, suite.Tests, suite.Failures, suite.Time)
	}
	if passed := cases["passes late"]; passed.Failure != nil || passed.Skipped != nil || passed.Errored != nil || passed.Time != 7 {
		t.Errorf("the passed spec reads %+v", passed)
	}
	wantInOrder(t, cases["is blocked"].Skipped.Message, "blocked: nodeport failed")
	wantInOrder(t, cases["is skipped"].Skipped.Message, "no controller")
	wantInOrder(t, cases["fails"].Message(0), "packet-loss", "Get-NetAdapterStatistics", "packets were lost", "1 of 4 rounds", "outside via linux-1 -> windows-1")
	if trouble := cases["could not probe"]; trouble.Failure != nil || trouble.Errored.Message != "the stream ended" {
		t.Errorf("trouble of the harness reads %+v", trouble)
	}
}

func TestJUnitLeadsOnlyTheFirstBrokenStageWithTheFinding(t *testing.T) {
	report := sample.Cut(2, sample.Hostile)
	later := result.Spec{Name: "later", Stage: result.StageIngress, State: result.Failed, Message: "its own"}
	report.Specs = append([]result.Spec{later}, report.Specs...)
	_, cases := asTestGridSees(t, report)

	failure := cases["[pod-to-pod] tcp from linux to windows"].Failure
	if !strings.HasPrefix(failure.Message, "node-isolated: ") {
		t.Errorf("the message is %q", failure.Message)
	}
	wantInOrder(t, failure.Message, guard.Text(sample.Hostile))
	wantInOrder(t, failure.Value, "node-isolated", guard.Text(sample.Hostile), `from \ to`)
	if got := cases["later"].Failure.Message; got != "its own" {
		t.Errorf("the later stage's message is %q", got)
	}
}
