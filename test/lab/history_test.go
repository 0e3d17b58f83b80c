//go:build lab && full

package lab_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/history"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

var labNodeName = regexp.MustCompile(`(linux|windows)-\d`)

// saveNight renames the nodes in the report, since the lab's own have the same names every time.
func saveNight(t testing.TB, dir string, night int, report string) {
	folder := filepath.Join(dir, strconv.Itoa(night), "artifacts")
	NewWithT(t).Expect(os.MkdirAll(folder, 0o755)).To(Succeed())
	renamed := labNodeName.ReplaceAllString(report, fmt.Sprintf("vm%dx$0", night))
	NewWithT(t).Expect(os.WriteFile(filepath.Join(folder, "report.json"), []byte(renamed), 0o644)).To(Succeed())
}

func reportText(t testing.TB, run labtest.Run) string {
	text, err := os.ReadFile(filepath.Join(run.Dir, "report.json"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func TestGateHistoryTellsAFlakyFaultFromOneThatCameWithAChange(t *testing.T) {
	lab, g, dir := labtest.Shared(t), NewWithT(t), t.TempDir()
	const coreDNS = "kubectl -n kube-system "
	t.Cleanup(func() {
		lab.Must(t, "lab", "heal")
		lab.Shell(t, coreDNS+"scale deployment coredns --replicas 1;"+coreDNS+"rollout status deployment coredns")
	})
	for night := range 20 {
		if night == 16 {
			lab.Shell(t, coreDNS+"scale deployment coredns --replicas 0;"+coreDNS+"wait --for delete pods -l k8s-app=kube-dns")
		}
		isFaulty := slices.Contains([]int{2, 7, 8, 13, 17}, night)
		if isFaulty {
			lab.Must(t, "lab", "inject", "nodeport-firewalled")
		}
		saveNight(t, dir, night, reportText(t, lab.Run(t, hurry, "--focus", `\[(nodeport|dns)\]`)))
		if isFaulty {
			lab.Must(t, "lab", "heal")
		}
	}
	keepReports(t, fault{Name: "gate-history"}, labtest.Run{Dir: dir})
	t.Log(lab.Must(t, "history", dir))

	output := lab.Must(t, "history", "--output", "json", dir)
	var series history.History
	g.Expect(json.Unmarshal([]byte(output), &series)).To(Succeed())
	g.Expect(output).NotTo(MatchRegexp(labNodeName.String()))
	g.Expect(series.Specs).To(And(ContainElement(HaveField("State", history.Flaky)), ContainElement(HaveField("State", history.Broken))))
	for _, spec := range series.Specs {
		switch spec.State {
		case history.Flaky:
			g.Expect(spec).To(And(HaveField("Name", ContainSubstring("[nodeport]")), HaveField("FailurePercent", 25.0)))
		case history.Broken:
			g.Expect(spec.Name).To(ContainSubstring("[dns]"))
			g.Expect(spec.Changes).To(HaveExactElements(HaveField("Name", "Deployment kube-system/coredns: replicas")))
		default:
			g.Expect(spec.State).To(Equal(history.Stable), spec.Name)
		}
	}
}

// BenchmarkLabHistory reads copies of a green and a red run of the core profile, and writes the page.
func BenchmarkLabHistory(b *testing.B) {
	green := labtest.Shared(b).Run(b, hurry)
	runs := []labtest.Run{green, green, green, injectUntilTheEnd(b, "vxlan-dropped").Run(b, hurry)}
	for _, count := range []int{250, 1000, 2000} {
		b.Run(fmt.Sprint(count, "-reports"), func(b *testing.B) {
			dir := b.TempDir()
			for night := range count {
				run := runs[night%len(runs)]
				started := run.Report.Run.Started
				saveNight(b, dir, night, strings.Replace(reportText(b, run), started.Format(time.RFC3339Nano), started.AddDate(0, 0, night).Format(time.RFC3339Nano), 1))
			}
			for b.Loop() {
				cmd := labtest.Shared(b).Command("history", "--output", "html", dir)
				NewWithT(b).Expect(labtest.Capture(b, cmd).Stdout).To(ContainSubstring(fmt.Sprint(count, " runs from")))
				b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
			}
		})
	}
}
