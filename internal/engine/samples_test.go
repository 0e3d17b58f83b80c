package engine

import (
	"errors"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestWhatASampleMakesOfItsPath(t *testing.T) {
	resets := func(n int) []probe.Observation {
		return slices.Repeat([]probe.Observation{{Outcome: result.Reset, Detail: "by peer"}}, n)
	}
	for name, test := range map[string]struct {
		before  result.Outcome
		sampled probe.SampledPath
		want    result.Outcome
		says    string
	}{
		"clean":                    {result.OK, probe.SampledPath{Taken: 70}, result.OK, ""},
		"a few failures":           {result.OK, probe.SampledPath{Taken: 300, Failures: resets(6), Warns: true}, result.OK, "intermittent: 6 of 300"},
		"one in ten":               {result.OK, probe.SampledPath{Taken: 300, Failures: resets(30)}, result.Lossy, "30 of 300 new connections failed (30 reset)"},
		"too lossy to converge":    {result.Timeout, probe.SampledPath{Taken: 300, Failures: resets(200)}, result.Lossy, "200 of 300"},
		"dead since it converged":  {result.OK, probe.SampledPath{Taken: 300, Failures: resets(300)}, result.Reset, "300 of 300"},
		"clean after its deadline": {result.Timeout, probe.SampledPath{Taken: 70}, result.Timeout, ""},
		"interrupted":              {result.OK, probe.SampledPath{Err: errors.New("cut")}, result.CouldNotProbe, "interrupted: cut"},
		"interrupted as it grows":  {result.OK, probe.SampledPath{Taken: 35, Failures: resets(2), Err: errors.New("cut")}, result.CouldNotProbe, "cut"},
	} {
		p := new(T).Begin([]Route{{}})[0]
		p.Conclude(test.before, "")
		p.concludeSamples(&test.sampled, agent.KindHTTP)
		NewWithT(t).Expect(p.Result.Outcome).To(Equal(test.want), name)
		NewWithT(t).Expect(append(p.T.Outcome.Warnings, p.Result.Detail)).To(ContainElement(ContainSubstring(test.says)), name)
	}
}

func TestOnlyANodeThatIsSlowOnAllItsPathsEarnsAWarning(t *testing.T) {
	for name, test := range map[string]struct {
		direction Direction
		slow      func(result.Path) bool
		want      string
	}{
		"a target":  {Between(result.Linux, result.Windows), func(p result.Path) bool { return p.To == "windows-1" }, "throughput to windows-1"},
		"a source":  {Between(result.Windows, result.Linux), func(p result.Path) bool { return p.From == "windows-0" }, "throughput from windows-0"},
		"one node":  {Within(result.Windows), func(p result.Path) bool { return p.To == "windows-1" }, "throughput on windows-1"},
		"one path":  {Between(result.Linux, result.Windows), func(p result.Path) bool { return p.From == "linux-0" && p.To == "windows-1" }, ""},
		"all alike": {Between(result.Linux, result.Windows), func(result.Path) bool { return true }, ""},
		"no peer":   {Between(result.Windows, result.Windows), func(p result.Path) bool { return p.From == "windows-0" }, ""},
	} {
		g, run := NewWithT(t), &T{Env: envOf(2, "10.0.20348"), Spec: &Spec{Key: Key{Direction: test.direction}}}
		var paths []*measuredPath
		for _, path := range run.Begin(run.Routes()) {
			figure := result.Metric{Name: result.MetricThroughput, Value: 1000, Unit: result.MegabitsPerSecond}
			if test.slow(*path.Result) {
				figure.Value = 30
			}
			paths = append(paths, &measuredPath{Path: path, best: map[string]result.Metric{figure.Name: figure}})
		}
		run.recordFigures(paths)
		if test.want == "" {
			g.Expect(run.Outcome.Warnings).To(BeEmpty(), name)
		} else {
			g.Expect(run.Outcome.Warnings).To(HaveExactElements(test.want+" is far worse than its peers': 30 Mbit/s against 1000 Mbit/s"), name)
			g.Expect(slices.DeleteFunc(run.Outcome.Metrics, func(m result.Metric) bool { return m.Node == "" || m.Value > 30 })).To(HaveLen(1), name)
		}
	}
}
