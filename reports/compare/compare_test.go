package compare

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func compared(t *testing.T, before, after *result.Report) *Comparison {
	t.Helper()
	comparison, err := Reports(before, after)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return comparison
}

func TestEveryChangeOfState(t *testing.T) {
	g := NewWithT(t)
	const absent = ""
	reportWith := func(state result.State) *result.Report {
		report := &result.Report{Specs: []result.Spec{{Name: "shared", State: result.Passed}}}
		if state != absent {
			report.Specs = append(report.Specs, result.Spec{Name: "it", State: state})
		}
		return report
	}
	for _, test := range []struct {
		before, after result.State
		kind          result.ChangeKind
		regressed     bool
	}{
		{result.Passed, result.Passed, "", false},
		{result.Passed, result.Failed, NewlyFailing, true},
		{result.Passed, result.Blocked, NewlyBlocked, true},
		{result.Passed, result.Skipped, NewlySkipped, true},
		{result.Passed, absent, Missing, true},
		{result.Failed, result.Passed, Fixed, false},
		{result.Failed, result.Failed, StillFailing, false},
		{result.Failed, result.Skipped, NewlySkipped, true},
		{result.Failed, absent, Missing, true},
		{result.Blocked, result.Passed, Fixed, false},
		{result.Blocked, result.Blocked, "", false},
		{result.Skipped, result.Skipped, "", false},
		{result.Skipped, result.Failed, NewlyFailing, true},
		{result.Skipped, absent, Missing, false},
		{absent, result.Passed, NewlyTested, false},
		{absent, result.Failed, NewlyFailing, true},
	} {
		comparison := compared(t, reportWith(test.before), reportWith(test.after))
		var kind result.ChangeKind
		if len(comparison.Changes) > 0 {
			kind = comparison.Changes[0].Kind
		}
		g.Expect(kind).To(Equal(test.kind), "%+v", test)
		g.Expect(comparison.Regressed).To(Equal(test.regressed), "%+v", test)
	}
}

func TestAFailureThatSpreadsIsARegression(t *testing.T) {
	g := NewWithT(t)
	before, after := sample.Cut(2, "timeout"), sample.Cut(2, "timeout")
	comparison := compared(t, before, after)
	g.Expect(comparison.Regressed).To(BeFalse(), "the same failure gave %+v", comparison)
	g.Expect(comparison.NewFindings).To(BeEmpty())
	after.Specs[3].Paths[1].Outcome = result.Refused
	change := compared(t, before, after).Changes[0]
	g.Expect(change.Kind).To(Equal(FailingMore))
	g.Expect(strings.Join(change.Paths, "")).To(Equal("linux-1 -> windows-2: refused"))
}

func TestSlowdownsBeyondNoise(t *testing.T) {
	delay := func(spec *result.Spec, seconds float64, slow func(result.Path) bool) {
		for i, path := range spec.Paths {
			if slow(path) {
				spec.Paths[i].FirstSuccessSeconds = &seconds
			}
		}
	}
	fromOneNode := func(path result.Path) bool { return path.From == "linux-2" }
	for name, test := range map[string]struct {
		change func(specs []result.Spec)
		want   string
	}{
		"one slow node":    {func(s []result.Spec) { delay(&s[3], 30, fromOneNode) }, "time to first success rose from 200ms to 30.0s on linux-2"},
		"tenfold, short":   {func(s []result.Spec) { delay(&s[3], 2, fromOneNode) }, ""},
		"held up by churn": {func(s []result.Spec) { s[3].Labels = []string{"extended"}; delay(&s[3], 12, fromOneNode) }, ""},
		"one slow probe":   {func(s []result.Spec) { s[3].Paths[0].FirstSuccessSeconds = new(30.0) }, ""},
		"slow sandbox":     {func(s []result.Spec) { s[1].Metrics[0].Value = 12 }, "sandbox-start rose from 2.0s to 12.0s on windows-1"},
		"slow pull":        {func(s []result.Spec) { s[1].Metrics[0].Value, s[1].Stage = 600, result.StageImage }, ""},
	} {
		after := sample.Healthy(3)
		test.change(after.Specs)
		comparison, got := compared(t, sample.Healthy(3), after), ""
		if comparison.Regressed {
			got = comparison.Changes[0].Detail
		}
		NewWithT(t).Expect(got).To(Equal(test.want), name)
	}
}

func TestAThreefoldSlowdownIsARegression(t *testing.T) {
	measuring := func(name string, unit result.Unit, healthy, other float64) result.Spec {
		return result.Spec{Stage: result.StagePath, Metrics: []result.Metric{{Name: name, Node: "a", Value: healthy, Unit: unit}, {Name: name, Node: "b", Value: other, Unit: unit}}}
	}
	for _, test := range []struct {
		name    string
		unit    result.Unit
		was, is float64
		want    string
	}{
		{result.MetricThroughput, result.MegabitsPerSecond, 900, 300, "throughput fell from 900 Mbit/s to 300 Mbit/s on b"},
		{result.MetricThroughput, result.MegabitsPerSecond, 900, 310, ""},
		{result.MetricThroughput, result.MegabitsPerSecond, 30, 900, ""},
		{result.MetricRequestMedian, result.Seconds, 0.002, 0.007, "request-p50 rose from 2.00ms to 7.00ms on b"},
		{result.MetricRequestMedian, result.Seconds, 0.010, 0.025, ""},
		{result.MetricConnectMedian, result.Seconds, 0.0001, 0.0009, ""},
		{result.MetricRequestP90, result.Seconds, 0.002, 0.007, ""},
		{result.MetricRequestP90, result.Seconds, 0.002, 0.050, "request-p90 rose from 2.00ms to 50ms on b"},
	} {
		NewWithT(t).Expect(slowdown(measuring(test.name, test.unit, test.was, test.was), measuring(test.name, test.unit, test.was, test.is))).To(Equal(test.want))
	}
}

func TestADoubledShareOfFailedSamplesIsARegression(t *testing.T) {
	failing := func(samples int) result.Spec {
		return result.Spec{State: result.Failed, Samples: &result.Samples{Taken: 600, Failed: samples}}
	}
	NewWithT(t).Expect(changeOf(failing(60), failing(75)).Kind).To(Equal(StillFailing))
	NewWithT(t).Expect(changeOf(failing(60), failing(180)).Kind).To(Equal(FailingMore))
}

func TestANodesOnlyPathIsNotTakenForTheNode(t *testing.T) {
	g := NewWithT(t)
	taking := func(first, second float64) result.Spec {
		return result.Spec{Stage: result.StagePod, Paths: []result.Path{
			{From: "windows-1", To: "windows-1", Outcome: result.OK, FirstSuccessSeconds: &first},
			{From: "windows-2", To: "service", Outcome: result.OK, FirstSuccessSeconds: &second},
		}}
	}
	for _, one := range []result.Spec{taking(30, 1), taking(1, 30)} {
		g.Expect(slowdown(taking(1, 1), one)).To(BeEmpty())
	}
	g.Expect(slowdown(taking(1, 1), taking(30, 30))).To(Equal("time to first success rose from 1.0s to 30.0s"))
}

func TestReportsThatShareNoSpecAreRefused(t *testing.T) {
	other := &result.Report{Specs: []result.Spec{{Name: "other", State: result.Passed}}}
	for _, before := range []*result.Report{other, {}} {
		_, err := Reports(before, sample.Healthy(1))
		NewWithT(t).Expect(err).To(MatchError(ErrNothingShared))
	}
}

func TestEveryFormatNamesTheRegression(t *testing.T) {
	g := NewWithT(t)
	after := sample.Cut(2, "i/o timeout")
	after.Cluster.CNI.Version, after.Notice = "v0.28.11", result.StandInNotice
	comparison := compared(t, sample.Healthy(2), after)
	writeJSON := func(w io.Writer) error { return json.NewEncoder(w).Encode(comparison) }
	for _, write := range []func(io.Writer) error{comparison.WriteText, writeJSON, comparison.WriteMarkdown} {
		var out strings.Builder
		g.Expect(write(&out)).To(Succeed())
		for _, want := range []string{"node-isolated", "tcp from linux to windows", "no answer: i/o timeout", "flannel v0.28.4", "flannel v0.28.11", "stand-ins"} {
			g.Expect(out.String()).To(ContainSubstring(want), want)
		}
	}
}
