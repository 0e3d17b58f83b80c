//go:build lab && full

package lab_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

const greenJUnit = `failures="0" errors="0"`

func junitOf(g Gomega, dir string) string {
	text, err := os.ReadFile(filepath.Join(dir, "junit_01.xml"))
	g.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func TestSurviveACommandThatBreaksWhatIsNotWatched(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	t.Cleanup(func() { lab.Must(t, "lab", "heal") })
	run := lab.Run(t, "--focus", `UDP from linux to windows`, "--wait", "pod-path=3s", "--wait", "retry=3s", "--during", fmt.Sprintf("'%s' lab inject udp-dropped", labtest.Binary()))
	g.Expect(run.Status).To(Equal(1), run.String)
	g.Expect(run.Report.Specs).To(ContainElement(And(HaveField("State", result.Failed), HaveField("AfterDisruption", true))), run.String)
	g.Expect(run.Report.ClusterAfter).NotTo(BeNil())
}

func TestSurviveABrokenNodeThatIsCordonedOrTainted(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	flags := []string{"--focus", `pod-to-pod\] TCP from linux to windows`, "--wait", "pod-path=3s", "--wait", "retry=3s", "--strict"}
	dropOn(t, lab, "windows-1", "udp dport 4789")
	red := lab.Run(t, flags...)

	lab.Shell(t, "kubectl cordon windows-1")
	t.Cleanup(func() { lab.Shell(t, "kubectl uncordon windows-1") })
	cordoned := lab.Run(t, flags...)
	g.Expect(cordoned.Report.Verdict).To(Equal(result.VerdictPartial), cordoned.String)
	g.Expect(cordoned.Status).To(Equal(1))
	g.Expect(junitOf(g, cordoned.Dir)).To(And(ContainSubstring("every node is tested"), Not(ContainSubstring(greenJUnit))))
	compared := lab.Try(t, "compare", red.Dir, cordoned.Dir)
	g.Expect(compared.Status).To(Equal(1), compared.String)
	g.Expect(compared.Stdout).NotTo(ContainSubstring("fixed"))
	expectCleanPass(t, lab.Run(t, append(flags, "--node-selector", "kubernetes.io/hostname!=windows-1")...))

	const taint = "kubectl taint node windows-1 node.cilium.io/agent-not-ready=true:NoSchedule"
	lab.Shell(t, "kubectl uncordon windows-1; "+taint)
	t.Cleanup(func() { lab.Shell(t, taint+"-") })
	tainted := lab.Run(t, flags...)
	g.Expect(tainted.Report.Verdict).To(Equal(result.VerdictFail), tainted.String)
}

func TestSurviveDeadLoadBalancersBesideNodesThatAnswer(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	// An outside host that the user names comes with no promise of a route.
	flags := []string{"--outside", "exec:" + labtest.Binary() + " lab exec outside --", "--focus", `loadbalancer\].*IIS is reached from outside`, "--wait", "exposure=3s", "--wait", "outside=3s"}
	expectCleanPass(t, lab.Run(t, flags...))
	dropOn(t, lab, "outside", "tcp dport 80")
	run := lab.Run(t, flags...)
	g.Expect(run.Report.Verdict).To(Equal(result.VerdictFail), run.String)
}

func TestSurviveAKillWithNoEarlierPassOnShow(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	passed := lab.Run(t, "--focus", briefFocus)
	g.Expect(junitOf(g, passed.Dir)).To(ContainSubstring(greenJUnit))
	killed := startRun(t, lab, "--report-dir", passed.Dir)
	killed.awaitLine(t, "[nodes]")
	g.Expect(killed.Process.Kill()).To(Succeed())
	killed.status()
	lab.Must(t, "cleanup", "--kubeconfig", lab.Kubeconfig(t))
	g.Expect(junitOf(g, passed.Dir)).NotTo(ContainSubstring(greenJUnit))
	g.Expect(labtest.ReadReport(t, passed.Dir).Verdict).To(Equal(result.VerdictError))
}
