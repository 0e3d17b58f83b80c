//go:build lab

package lab_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// disrupt runs the focused specs of the stage on linux-2 and windows-1, and returns their states in order.
func disrupt(t *testing.T, focus string, flags ...string) (labtest.Run, string) {
	run := labtest.Shared(t).Run(t, slices.Concat([]string{"--profile", "disruptive", "--focus", focus, "--disrupt-node", "linux-2,windows-1"}, flags)...)
	t.Logf("the verdict took %.0f s", run.Report.Run.Seconds)
	keepReports(t, fault{Name: strings.ReplaceAll(t.Name(), "/", "-")}, run)
	var states []string
	for _, spec := range run.Report.Specs {
		if spec.Stage == result.StageDisruption {
			states = append(states, string(spec.State))
		}
		if spec.HarnessError || spec.Stage != result.StageDisruption && !spec.AfterDisruption && spec.State != result.Passed {
			t.Errorf("%q is %s: %s", spec.Name, spec.State, spec.Message)
		}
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
	onlyIfSelected(t, "restart-wipes-rules")
	injectUntilTheEnd(t, "restart-wipes-rules")
	run, states := disrupt(t, "user's command|restart of (kube-proxy|the CNI)", "--during", "true", "--max-outage", "3s")
	if states != "passed failed failed failed failed" || !slices.Contains(findingIDs(run.Report.Findings), "no-recovery-after-restart") {
		t.Fatalf("got %s: %s", states, run.Output)
	}
	for _, spec := range run.Report.Specs {
		if spec.State == result.Failed && (outageOf(spec) < 3.5 || !strings.Contains(spec.Message, "--max-outage")) {
			t.Errorf("%q measured %.1f s of a 4 s outage: %s", spec.Name, outageOf(spec), spec.Message)
		}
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
			injectUntilTheEnd(t, "network-lost-on-reboot")
			run, states := disrupt(t, focus, "--wait", "recovery=15s", "--wait", "service=6s", "--wait", "retry=3s")
			if states != want || !strings.Contains(run.Stdout, "does not run again") {
				t.Errorf("got %s: %s", states, run.Output)
			}
		})
	}
}

func TestFaultsShownByTheUsersCommand(t *testing.T) {
	onlyIfSelected(t, "kube-proxy-stopped")
	lab := labtest.Shared(t)
	t.Cleanup(func() { lab.Must(t, "lab", "heal") })
	run, states := disrupt(t, "user's command", "--wait", "service=6s", "--during", fmt.Sprintf("'%s' lab inject kube-proxy-stopped", labtest.Binary()))
	if states != "failed" || !slices.Equal(run.Report.Findings[0].Nodes, []string{"windows-1"}) {
		t.Errorf("got %s: %s", states, run.Output)
	}
}

// It comes after the faults, and so also shows that they were healed.
func TestFaultsHealedTheDisruptiveProfilePasses(t *testing.T) {
	onlyInASweep(t)
	run, states := disrupt(t, `\[disruption\]`, "--during", "kubectl -n kube-system rollout restart daemonset/kube-proxy && kubectl -n kube-system rollout status daemonset/kube-proxy")
	if states != "passed passed passed passed passed passed passed skipped" || !strings.Contains(run.Stderr, "restart the node, one windows node at a time: windows-1") {
		t.Fatalf("got %s: %s", states, run.Output)
	}
	for _, spec := range run.Report.Specs {
		if spec.Stage == result.StageDisruption && spec.State == result.Passed && outageOf(spec) < 0 || spec.Check == result.CheckRestartNode && outageOf(spec) < 1 {
			t.Errorf("%q measured an outage of %.1f s", spec.Name, outageOf(spec))
		}
	}
	if slices.ContainsFunc(run.Report.Findings, func(finding result.Finding) bool { return finding.Severity != result.SeverityInfo }) {
		t.Errorf("a healthy lab has the findings %v", findingIDs(run.Report.Findings))
	}
}
