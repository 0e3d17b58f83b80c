package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const linuxToWindows = "[pod-to-pod] tcp from linux to windows"

func encode(t testing.TB, report *result.Report) string {
	text, err := json.MarshalIndent(report, "", "  ")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func save(t testing.TB, path, text string) {
	NewWithT(t).Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o644)).To(Succeed())
}

// nights writes a report for each letter: g is green, r red, s skipped, e a run that ended in an error, and f red in
// only one of its rounds. In capitals, CoreDNS has been scaled down. The folders' names are in the wrong order.
func nights(t *testing.T, letters string) string {
	dir := t.TempDir()
	for night, letter := range strings.Split(letters, "") {
		report := sample.Healthy(2)
		if strings.ContainsAny(letter, "rRef") {
			report = sample.Cut(2, sample.Hostile)
		}
		spec := &sample.Night(report, night).Specs[3]
		switch letter {
		case "e":
			report.Verdict = result.VerdictError
		case "s":
			spec.State = result.Skipped
		case "f":
			spec.Rounds = &result.Rounds{Rate: result.Rate{Tried: 5, Failed: 1}}
		case "R", "G":
			report.Cluster.Components[1].Replicas = new(int32(0))
		}
		save(t, filepath.Join(dir, fmt.Sprint(999-night), "artifacts", "report.json"), encode(t, report))
	}
	return dir
}

func read(t *testing.T, folders ...string) *History {
	history, err := Read(t.Context(), folders)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return history
}

func (h *History) spec(name string) Spec {
	return h.Specs[slices.IndexFunc(h.Specs, func(spec Spec) bool { return spec.Name == name })]
}

func TestEachStateAndSinceWhen(t *testing.T) {
	id := func(run *RunRef) string {
		if run == nil {
			return "none"
		}
		return run.ID
	}
	for letters, want := range map[string]string{
		"gggg":                 "stable 0% none none",
		"gegsg":                "stable 0% none none",
		"ggrr":                 "broken 50% run1 run2",
		"gesrer":               "broken 67% run0 run3",
		"rrr":                  "broken 100% none run0",
		"ggrgggggggrrr":        "broken 31% run9 run10",
		"rrgg":                 "fixed 50% none run0",
		"grrrg":                "fixed 60% run0 run1",
		"ggRgg":                "fixed 20% run1 run2",
		"grgrgrgggggggggggggg": "fixed 15% run4 run5",
		"ggrgg":                "flaky 20% run1 run2",
		"ggRGG":                "flaky 20% run1 run2",
		"grgrgrr":              "flaky 57% run0 run1",
		"rgr":                  "flaky 67% none run0",
		"ggff":                 "flaky 50% run1 run2",
	} {
		spec := read(t, nights(t, letters)).spec(linuxToWindows)
		got := fmt.Sprintf("%s %.0f%% %s %s", spec.State, spec.FailurePercent, id(spec.LastGreen), id(spec.FirstRed))
		NewWithT(t).Expect(got).To(Equal(want), letters)
	}
}

func TestASpecThatFailsAtRandomIsNearlyAlwaysFlaky(t *testing.T) {
	random, flaky := rand.New(rand.NewPCG(17, 0)), 0
	for range 1000 {
		results := slices.Repeat([]Result{Green}, 30)
		for i := range results {
			if random.Float64() < 0.3 {
				results[i] = Red
			}
		}
		if stateOf(streaksOf(results), func(int, int) bool { return false }) == Flaky {
			flaky++
		}
	}
	NewWithT(t).Expect(flaky).To(BeNumerically(">=", 970))
}

func TestEveryFormatNamesTheChangeAndNoNode(t *testing.T) {
	g, history := NewWithT(t), read(t, nights(t, "ggeRR"))
	g.Expect(history.spec(linuxToWindows).Changes).To(HaveExactElements(result.Difference{Name: "Deployment kube-system/coredns: replicas", Old: "2", New: "0"}))
	g.Expect(history.Causes).To(HaveExactElements(And(
		HaveField("ID", "node-isolated"), HaveField("NodeClass", NodeClass{OS: result.Windows, Build: "10.0.20348"}), HaveField("Runs", 2))))
	writeJSON := func(w io.Writer) error { return json.NewEncoder(w).Encode(history) }
	for _, write := range []func(io.Writer) error{history.WriteText, history.WriteMarkdown, history.WriteHTML, writeJSON} {
		var out strings.Builder
		g.Expect(write(&out)).To(Succeed())
		for _, want := range []string{"broken", "tcp from linux to windows", "coredns: replicas", "node-isolated", "10.0.20348", "stand-ins"} {
			g.Expect(out.String()).To(ContainSubstring(want))
		}
		g.Expect(out.String()).NotTo(Or(ContainSubstring("-night"), ContainSubstring("null")))
	}
}

func TestTwoFaultsInOneRunKeepTheirOwnSpecs(t *testing.T) {
	report := sample.Cut(2, "timeout")
	report.Specs[0].State, report.Specs[0].Paths[0].Outcome = result.Failed, result.NotReady
	report.Findings = append(report.Findings, result.Finding{
		ID: "ipam-exhausted", Severity: result.SeverityError, Nodes: []string{"linux-1"}, Evidence: []result.Evidence{{Source: report.Specs[0].Name}},
	})
	report.Cluster.Nodes[0].Zone = "west-2"
	causes := of([]*Run{summarize("", report)}).Causes
	NewWithT(t).Expect(causes).To(ConsistOf(
		And(HaveField("ID", "ipam-exhausted"), HaveField("NodeClass.String()", "linux in west-2"), HaveField("Specs", HaveLen(1))),
		And(HaveField("ID", "node-isolated"), HaveField("Specs", HaveLen(6))),
	))
}

func TestACaseOfSetUpIsGreenWhereItIsAbsent(t *testing.T) {
	timedOut := sample.Night(sample.Healthy(1), 1)
	timedOut.Verdict, timedOut.Specs = result.VerdictFail, append(timedOut.Specs, result.Spec{Name: "timeout", Stage: result.StageSetup, State: result.Failed})
	history := of([]*Run{summarize("", sample.Night(sample.Healthy(1), 0)), summarize("", timedOut), summarize("", sample.Night(sample.Healthy(1), 2))})
	NewWithT(t).Expect(history.spec("timeout").State).To(Equal(Flaky))
}

func TestFilesAsPeopleKeepThem(t *testing.T) {
	g, dir := NewWithT(t), nights(t, "gg")
	night := func(number int) string { return encode(t, sample.Night(sample.Healthy(2), number)) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(night(2), "\n", "\r\n"))
	g.Expect(err).NotTo(HaveOccurred())
	firstRelease, err := os.ReadFile("../testdata/report-v1.json")
	g.Expect(err).NotTo(HaveOccurred())
	for name, text := range map[string]string{
		"2026-03-06.JSON": utf16, "old/report.json": string(firstRelease), "latest/report.json": night(1),
		"cut/report.json": night(3)[:900], "ginkgo/report.json": `[{"SuitePath": "/e2e"}]`, "newer/report.json": `{"schemaVersion": 2}`,
		"a/finished.json": "{}", "b/finished.json": "{}", "build-log.txt": "",
	} {
		save(t, filepath.Join(dir, name), text)
	}
	history := read(t, dir, filepath.Join(dir, "999"))
	g.Expect(history.Runs).To(HaveLen(4))
	g.Expect(history.LeftOut).To(ConsistOf(
		MatchRegexp(`cut.report.json.*truncated`), MatchRegexp(`ginkgo.report.json.*not a report`), MatchRegexp(`newer.report.json.*upgrade`),
		HaveSuffix("finished.json (2 files)")))

	_, err = Read(t.Context(), []string{filepath.Join(dir, "a"), filepath.Join(dir, "cut")})
	g.Expect(err).To(MatchError(And(ContainSubstring("no report.json"), ContainSubstring("truncated"))))
}

func TestTextOfAReportStaysText(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for night, report := range []*result.Report{sample.Healthy(2), sample.Cut(2, "")} {
		sample.Night(report, night).Specs[3].Name = sample.Hostile
		report.Cluster.Components[0].Settings[0].Value = fmt.Sprint(night, " password=planted1234 ", sample.Hostile)
		save(t, filepath.Join(dir, fmt.Sprint(night), "report.json"), encode(t, report))
	}
	history := read(t, dir)
	var text, markup strings.Builder
	g.Expect(errors.Join(history.WriteText(&text), history.WriteMarkdown(&markup), history.WriteHTML(&markup))).To(Succeed())
	g.Expect(text.String() + markup.String()).NotTo(Or(ContainSubstring("\x1b"), ContainSubstring("planted1234")))
	g.Expect(markup.String()).NotTo(ContainSubstring("<img"))
}
