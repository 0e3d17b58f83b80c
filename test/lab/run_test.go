//go:build lab

package lab_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

func expectCleanPass(t testing.TB, run labtest.Run) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(run.Status).To(BeZero(), run.String)
	g.Expect(run.Report.Verdict).To(Equal(result.VerdictPass), run.String)
	g.Expect(run.Report.Findings).NotTo(ContainElement(HaveField("Severity", Not(Equal(result.SeverityInfo)))), run.String)
}

func namespacesOfRuns(t testing.TB, lab labtest.Lab) string {
	t.Helper()
	return lab.Shell(t, "kubectl get namespaces -o name -l "+cluster.RunLabel)
}

func TestAHealthyLabPassesWithAFocusOnWindows(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	run := lab.Run(t, "--focus", "windows", "--strict")

	expectCleanPass(t, run)
	g.Expect(run.Report.Specs).To(HaveEach(HaveField("State", result.Passed)))
	g.Expect(run.Report.Specs).NotTo(ContainElement(HaveField("Labels", ContainElements("linux", BeElementOf("dns", "ingress")))))
	g.Expect(run.Report.Cluster.Nodes).To(ContainElement(And(HaveField("Name", "windows-1"), HaveField("StandIn", true))))
	g.Expect(run.Stdout).To(ContainSubstring(result.StandInNotice))
	g.Expect(os.ReadFile(filepath.Join(run.Dir, "junit_01.xml"))).To(MatchRegexp(`<testsuite [^>]*stand-in`))
	g.Expect(filepath.Join(run.Dir, "bundle.tar.gz")).NotTo(BeAnExistingFile())
	g.Expect(namespacesOfRuns(t, lab)).NotTo(ContainSubstring(run.Report.Run.ID))
}

// dropOn drops the packets that match, in and out of one node, until the test ends.
func dropOn(t testing.TB, lab labtest.Lab, node, match string) {
	t.Helper()
	t.Cleanup(func() { lab.Must(t, "lab", "exec", node, "--", "nft", "add table inet test; delete table inet test") })
	lab.Must(t, "lab", "exec", node, "--", "nft", "add table inet test;"+
		"add chain inet test in { type filter hook prerouting priority -400; }; add rule inet test in "+match+" drop;"+
		"add chain inet test out { type filter hook postrouting priority 400; }; add rule inet test out "+match+" drop")
}

func TestDroppedVXLANFailsThatNodesPathsAndNoOthers(t *testing.T) {
	const node = "windows-1"
	lab, g := labtest.Shared(t), NewWithT(t)
	dropOn(t, lab, node, "udp dport 4789")
	run := lab.Run(t)

	g.Expect(run.Status).To(Equal(1), run.String)
	broken := map[[2]string]bool{}
	for _, spec := range run.Report.Specs {
		g.Expect(spec.State != result.Failed || spec.Stage == result.StagePod).To(BeTrue(), "%s is not blocked: %s", spec.Name, spec.Message)
		for _, path := range spec.Paths {
			g.Expect(path.Outcome == result.OK || path.Involves(node)).To(BeTrue(), "%s: %+v", spec.Name, path)
			if path.Outcome.Broken() {
				broken[[2]string{path.From, path.To}] = true
			}
		}
	}
	g.Expect(broken).To(HaveLen(6), "each way between that node and the other three")
	g.Expect(run.Report.Findings[0].Nodes).To(ConsistOf(node))
	g.Expect(filepath.Join(run.Dir, "bundle.tar.gz")).To(BeAnExistingFile())
}
