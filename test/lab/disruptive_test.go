//go:build lab

package lab_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// disrupt runs the focused specs of the stage on linux-2 and windows-1, and returns their states in order.
func disrupt(t *testing.T, focus string, flags ...string) (labtest.Run, string) {
	g := NewWithT(t)
	run := labtest.Shared(t).Run(t, slices.Concat([]string{"--profile", "disruptive", "--focus", focus, "--disrupt-node", "linux-2,windows-1"}, flags)...)
	t.Logf("the verdict took %.0f s", run.Report.Run.Seconds)
	keepReports(t, fault{Name: strings.ReplaceAll(t.Name(), "/", "-")}, run)
	var states []string
	for _, spec := range run.Report.Specs {
		if spec.Stage == result.StageDisruption {
			states = append(states, string(spec.State))
		}
		g.Expect(spec.HarnessError).To(BeFalse(), "%q is %s: %s", spec.Name, spec.State, spec.Message)
		g.Expect(spec.Stage != result.StageDisruption && !spec.AfterDisruption && spec.State != result.Passed).To(BeFalse(), "%q is %s: %s", spec.Name, spec.State, spec.Message)
	}
	return run, strings.Join(states, " ")
}

func outageOf(spec result.Spec) float64 {
	if at := slices.IndexFunc(spec.Metrics, func(m result.Metric) bool { return m.Name == result.MetricOutage }); at >= 0 {
		return spec.Metrics[at].Value
	}
	return -1
}

func TestFaultsShownByRestartingAnAgent(t *testing.T) {
	g := NewWithT(t)
	onlyIfSelected(t, "restart-wipes-rules")
	injectUntilTheEnd(t, "restart-wipes-rules")
	run, states := disrupt(t, "user's command|restart of (kube-proxy|the CNI)", "--during", "true", "--max-outage", "3s")
	g.Expect(states).To(Equal("passed failed failed failed failed"))
	g.Expect(findingIDs(run.Report.Findings)).To(ContainElement("no-recovery-after-restart"))
	for _, spec := range run.Report.Specs {
		g.Expect(spec.State == result.Failed && (outageOf(spec) < 3.5 || !strings.Contains(spec.Message, "--max-outage"))).To(BeFalse(), spec.Name)
	}
}

func TestFaultsShownByRestartingANode(t *testing.T) {
	onlyIfSelected(t, "network-lost-on-reboot")
	for focus, want := range map[string]string{
		// A node that has not recovered keeps the next from being restarted.
		"kube-proxy, on linux|restart of the node": "passed failed blocked",
		"(kube-proxy|the node), on linux":          "passed failed",
	} {
		t.Run(want, func(t *testing.T) {
			g := NewWithT(t)
			injectUntilTheEnd(t, "network-lost-on-reboot")
			run, states := disrupt(t, focus, "--wait", "recovery=15s", "--wait", "service=6s", "--wait", "retry=3s")
			g.Expect(states).To(Equal(want))
			g.Expect(run.Stdout).To(ContainSubstring("does not run again"))
		})
	}
}

func TestFaultsShownByTheUsersCommand(t *testing.T) {
	g := NewWithT(t)
	onlyIfSelected(t, "kube-proxy-stopped")
	lab := labtest.Shared(t)
	t.Cleanup(func() { lab.Must(t, "lab", "heal") })
	run, states := disrupt(t, "user's command", "--wait", "service=6s", "--during", fmt.Sprintf("'%s' lab inject kube-proxy-stopped", labtest.Binary()))
	g.Expect(states).To(Equal("failed"))
	g.Expect(run.Report.Findings[0].Nodes).To(HaveExactElements([]string{"windows-1"}))
}

// It comes after the faults, and so also shows that they were healed.
func TestFaultsHealedTheDisruptiveProfilePasses(t *testing.T) {
	g := NewWithT(t)
	onlyInASweep(t)
	run, states := disrupt(t, `\[disruption\]`, "--during", "kubectl -n kube-system rollout restart daemonset/kube-proxy && kubectl -n kube-system rollout status daemonset/kube-proxy")
	g.Expect(states).To(Equal("passed passed passed passed passed passed passed skipped"))
	g.Expect(run.Stderr).To(ContainSubstring("restart the node, one windows node at a time: windows-1"))
	for _, spec := range run.Report.Specs {
		g.Expect(spec.Stage == result.StageDisruption && spec.State == result.Passed && outageOf(spec) < 0).To(BeFalse(), spec.Name)
		g.Expect(spec.Check == result.CheckRestartNode && outageOf(spec) < 1).To(BeFalse(), spec.Name)
	}
	NewWithT(t).Expect(run.Report.Findings).NotTo(ContainElement(HaveField("Severity", Not(Equal(result.SeverityInfo)))))
}
