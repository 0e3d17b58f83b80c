package e2e

import (
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	gomegatypes "github.com/onsi/gomega/types"

	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/matcher"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func printable(text string) string { return plaintext.Clean(redact.Text(text)) }

func havePassed(run *liveRun) gomegatypes.GomegaMatcher {
	return matcher.Of(func(outcome result.Spec) (bool, error) { return outcome.State == result.Passed, nil }, func(outcome result.Spec) string {
		message := string(outcome.State) + ": " + outcome.Message
		if outcome.State == result.Skipped {
			return matcher.Explain(outcome.Lacks+" is required, but the spec was "+message, nil, run.results.Notice)
		}
		return matcher.Explain(message, findingsOf(outcome, run.results.Findings), run.results.Notice)
	})
}

// findingsOf puts first the finding that quotes the spec, if one does.
func findingsOf(outcome result.Spec, findings []result.Finding) []result.Finding {
	for i, finding := range findings {
		for _, evidence := range finding.Evidence {
			if evidence.Source == outcome.Name && finding.Severity == result.SeverityError {
				return findings[i:]
			}
		}
	}
	return findings
}

// succeed matches no error. Its message has the failed specs of the report, if there is one.
func succeed(report *result.Report) gomegatypes.GomegaMatcher {
	return matcher.Of(func(err error) (bool, error) { return err == nil, nil }, func(err error) string {
		if report == nil {
			return printable(err.Error())
		}
		lines := []string{err.Error()}
		for _, spec := range report.Specs {
			if spec.State == result.Failed {
				lines = append(lines, spec.Name+": "+spec.Message)
			}
		}
		return matcher.Explain(strings.Join(lines, "\n"), report.Findings, report.Notice)
	})
}

// chosenControl returns the control that the report is of, if Ginkgo has begun to run it.
func (c *container) chosenControl(report ginkgo.SpecReport) *engine.Spec {
	for _, spec := range c.chosen {
		if spec.Stage == result.StageControl && spec.Title == report.LeafNodeText && (report.NumAttempts > 0 || report.Failed()) {
			return spec
		}
	}
	return nil
}

// resultOf makes a control's row in our reports. A control skips itself only when it is blocked.
func resultOf(control *engine.Spec, report ginkgo.SpecReport) result.Spec {
	outcome := result.Spec{
		Name: control.Name(), Labels: control.Labels(), Stage: control.Stage, Check: control.Check, State: result.Passed,
		Message: report.Failure.Message, Started: report.StartTime, Seconds: report.RunTime.Round(time.Millisecond).Seconds(),
	}
	switch {
	case report.State == types.SpecStateSkipped:
		outcome.State = result.Blocked
	case report.Failed():
		outcome.State, outcome.HarnessError = result.Failed, report.State == types.SpecStatePanicked
	}
	return outcome
}
