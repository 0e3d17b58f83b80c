package reports

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestSummaryLeadsWithTheCauseAndShowsTheMatrix(t *testing.T) {
	report := sample.Cut(2, "i/o timeout")
	report.Cluster.Nodes[0].Untested = "it is cordoned"
	report.Specs[0].Warnings = []string{"it was late"}
	wantInOrder(t, summaryOf(t, report), "error: node-isolated (likely) on windows-1", "Stages", "FAILED   pod-to-pod  6 failed, 2 passed", `
  from \ to  linux-1  linux-2  windows-1  windows-2
  linux-1    ok       ok       timeout    ok
  linux-2    ok       ok       timeout    ok
  windows-1  timeout  timeout  ok         timeout
  windows-2  ok       ok       timeout    ok
`, "linux-1: it is cordoned", "it was late", "Verdict: fail", result.StandInNotice)
}

func TestSummaryAt100NodesNamesTheSuspectAndFoldsTheRest(t *testing.T) {
	report := sample.Cut(50, "i/o timeout")
	wantInOrder(t, summaryOf(t, report), `
  from \ to         50 linux nodes  windows-1  49 other windows
  50 linux nodes    ok              timeout    ok
  windows-1         timeout         ok         timeout
  49 other windows  ok              timeout    ok
`)
	for i, spec := range report.Specs {
		if spec.Name == "[pod-to-pod] tcp from linux to windows" {
			for j := range 100 {
				report.Specs[i].Paths[j].Outcome = result.Refused
			}
		}
	}
	wantInOrder(t, summaryOf(t, report), `50 linux nodes  50 windows nodes`, "\n  50 linux nodes    ok ", "/150\n")
}

func TestSummaryNumbersColumnsWhoseNamesAreLong(t *testing.T) {
	spec := result.Spec{Name: "tcp", State: result.Failed}
	for i := range 6 {
		spec.Paths = append(spec.Paths, result.Path{From: result.Outside, To: fmt.Sprintf("aks-windows-12345678-vmss00000%d", i), Outcome: result.Timeout})
	}
	wantInOrder(t, summaryOf(t, &result.Report{Specs: []result.Spec{spec}}), `from \ to  [1]      [2]`, "[6] aks-windows-12345678-vmss000005")
}

func TestHealthyOutputHasNoWordThatCIHighlights(t *testing.T) {
	g := NewWithT(t)
	report := sample.Healthy(2)
	var out strings.Builder
	progress := NewProgress(&out)
	for _, spec := range report.Specs {
		progress.Spec(spec)
	}
	g.Expect(WriteSummary(&out, report)).To(Succeed())
	wantInOrder(t, out.String(), "passed  [sandbox] created on linux (3.0s)", "Verdict: pass (18 passed")
	g.Expect(regexp.MustCompile(`(?i)fail|error|timed out|panic`).FindString(out.String())).To(BeEmpty())
}

func TestProgressKeepsLinesWholeAndShowsAFindingOnce(t *testing.T) {
	var out strings.Builder
	progress := NewProgress(&out)
	finding := sample.Cut(1, "the CNI's own error").Findings[0]
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			progress.Note("pulling")
			progress.Finding(finding)
		})
	}
	writers.Wait()
	finding.Nodes = []string{"windows-2"}
	progress.Finding(finding)
	for text, want := range map[string]int{" pulling\n": 20, "the CNI's own error": 1, "node-isolated (likely)": 2} {
		NewWithT(t).Expect(strings.Count(out.String(), text)).To(Equal(want), text)
	}
}

func TestAPrintedFixRunsAsItStands(t *testing.T) {
	g := NewWithT(t)
	var out strings.Builder
	g.Expect(WriteFindings(&out, []result.Finding{{ID: "x", Fix: "cat <<'EOF'\nkind: IPAMConfig\nEOF"}})).To(Succeed())
	_, fix, _ := strings.Cut(out.String(), "Fix:\n")
	got, err := exec.Command("sh", "-c", fix).CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(got)).To(Equal("kind: IPAMConfig\n"))
}

func TestNoOutputHoldsASecretOrAControlCharacter(t *testing.T) {
	g := NewWithT(t)
	const secret = "hunter2-planted"
	report := sample.Cut(2, sample.Hostile+" password="+secret)
	files := writeTo(t, t.TempDir(), report)
	var live, findings, markdown strings.Builder
	progress := NewProgress(&live)
	progress.Note(report.Specs[3].Message)
	progress.Spec(report.Specs[3])
	progress.Finding(report.Findings[0])
	g.Expect(WriteFindingsJSON(&findings, report.Findings)).To(Succeed())
	g.Expect(writeMarkdown(&markdown, guard.Report(report))).To(Succeed())

	for format, text := range map[string]string{
		"progress": live.String(), "summary": summaryOf(t, report), "findings": findings.String(), "markdown": markdown.String(),
		"junit": contentOf(t, files.junit), "json": contentOf(t, files.json), "html": contentOf(t, files.html),
	} {
		g.Expect(text).NotTo(ContainSubstring(secret))
		g.Expect(strings.ContainsAny(text, "\x1b\x00\r\u202e")).To(BeFalse(), "the %s output is not guarded:\n%s", format, text)
		g.Expect(text).To(ContainSubstring(`x1b`))
	}
	g.Expect(contentOf(t, files.html)).NotTo(ContainSubstring("<img"), "a log line became markup in report.html")
	g.Expect(report.Findings[0].Evidence[0].Text).To(ContainSubstring(secret), "writing changed the caller's report")
}

func TestEveryFormatSaysWhatAPassProvedAndThePageHasTheFigures(t *testing.T) {
	g, report := NewWithT(t), sample.Healthy(2)
	report.Specs[2].Samples = &result.Samples{Taken: 140, RuledOutPercent: 4.2}
	for check, metric := range map[result.Check]result.Metric{
		result.CheckLatency:    {Name: result.MetricConnectP90, Value: 0.00025, Unit: result.Seconds},
		result.CheckThroughput: {Name: result.MetricThroughput, Value: 940, Unit: result.MegabitsPerSecond},
	} {
		report.Specs = append(report.Specs, result.Spec{
			Name: string(check), Labels: []string{"from-linux", "to-linux"}, Stage: result.StagePath, Check: check, State: result.Passed, Metrics: []result.Metric{metric},
		})
	}
	files := writeTo(t, t.TempDir(), report)
	g.Expect([]string{summaryOf(t, report), contentOf(t, files.junit), contentOf(t, files.html)}).
		To(HaveEach(ContainSubstring("0 of 140 samples failed, which rules out a failure rate of 4.2%")))
	g.Expect(contentOf(t, files.html)).To(ContainSubstring("<td>linux → linux (control)<td><td>0.25ms<td><td><td>940 Mbit/s"))
}
