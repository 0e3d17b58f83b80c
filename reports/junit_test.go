package reports

import (
	"testing"

	"github.com/GoogleCloudPlatform/testgrid/metadata/junit"
	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// asTestGridSees reads the JUnit file with the parser of TestGrid and Spyglass.
func asTestGridSees(t *testing.T, report *result.Report) (junit.Suite, map[string]junit.Result) {
	t.Helper()
	suites, err := junit.Parse([]byte(contentOf(t, writeTo(t, t.TempDir(), report).junit)))
	NewWithT(t).Expect(err).To(Succeed())
	cases := map[string]junit.Result{}
	for _, testCase := range suites.Suites[0].Results {
		cases[testCase.Name] = testCase
	}
	return suites.Suites[0], cases
}

func TestJUnitGivesEachStateItsElement(t *testing.T) {
	g := NewWithT(t)
	report, err := Read(versionOne)
	g.Expect(err).To(Succeed())
	suite, cases := asTestGridSees(t, report)
	g.Expect(suite.Tests).To(Equal(5))
	g.Expect(suite.Failures).To(Equal(1))
	g.Expect(suite.Time).To(BeEquivalentTo(31.5))
	g.Expect(suite.Name).To(ContainSubstring("stand-ins"))
	passed := cases["passes late"]
	g.Expect(passed.Failure).To(BeNil())
	g.Expect(passed.Skipped).To(BeNil())
	g.Expect(passed.Errored).To(BeNil())
	g.Expect(passed.Time).To(BeEquivalentTo(7))
	wantInOrder(t, cases["is blocked"].Skipped.Message, "blocked: nodeport failed")
	wantInOrder(t, cases["is skipped"].Skipped.Message, "no controller")
	wantInOrder(t, cases["fails"].Message(0), "packet-loss", "Get-NetAdapterStatistics", "packets were lost", "1 of 4 rounds", "outside via linux-1 -> windows-1")
	trouble := cases["could not probe"]
	g.Expect(trouble.Failure).To(BeNil())
	g.Expect(trouble.Errored.Message).To(Equal("the stream ended"))
}

func TestJUnitLeadsOnlyTheFirstBrokenStageWithTheFinding(t *testing.T) {
	g := NewWithT(t)
	report := sample.Cut(2, sample.Hostile)
	later := result.Spec{Name: "later", Stage: result.StageIngress, State: result.Failed, Message: "its own"}
	report.Specs = append([]result.Spec{later}, report.Specs...)
	_, cases := asTestGridSees(t, report)

	failure := cases["[pod-to-pod] tcp from linux to windows"].Failure
	g.Expect(failure.Message).To(HavePrefix("node-isolated: "))
	wantInOrder(t, failure.Message, guard.Text(sample.Hostile))
	wantInOrder(t, failure.Value, "node-isolated", guard.Text(sample.Hostile), `from \ to`)
	g.Expect(cases["later"].Failure.Message).To(Equal("its own"))
}
