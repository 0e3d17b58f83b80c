package compare

import (
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Figure is one number that sums up a run.
type Figure string

// The figures.
const (
	// FailureRate is the share of all samples that failed.
	FailureRate Figure = "failure rate"
	// Latency and Throughput are the medians of the worst pair of systems that includes Windows.
	Latency    Figure = "request latency"
	Throughput Figure = "throughput"
	// MedianProgramming and SlowestProgramming are the times until a new Service, load balancer or Ingress first works.
	MedianProgramming  Figure = "median programming time"
	SlowestProgramming Figure = "slowest programming time"
	SandboxStart       Figure = "median sandbox start"
	LongestOutage      Figure = "longest outage"
	ConnectionsCut     Figure = "connections cut"
)

var programmedStages = []result.Stage{result.StageClusterIP, result.StageNodePort, result.StageLoadBalancer, result.StageIngress}

// Figures sums up specs, as metrics that are named after the Figure. It leaves out what they did not measure.
func Figures(specs []result.Spec) []result.Metric {
	var samples result.Samples
	var programming []float64
	measured := map[string][]float64{}
	for _, spec := range specs {
		if spec.Samples != nil {
			samples.Add(*spec.Samples)
		}
		for _, path := range spec.Paths {
			if path.Outcome == result.OK && path.FirstSuccessSeconds != nil && slices.Contains(programmedStages, spec.Stage) {
				programming = append(programming, *path.FirstSuccessSeconds)
			}
		}
		for _, metric := range spec.Metrics {
			if spec.Stage != result.StagePath || metric.Node == "" && slices.Contains(spec.Labels, string(result.Windows)) {
				measured[metric.Name] = append(measured[metric.Name], metric.Value)
			}
		}
	}

	var figures []result.Metric
	add := func(figure Figure, unit result.Unit, values []float64, reduce func([]float64) float64) {
		if len(values) > 0 {
			figures = append(figures, result.Metric{Name: string(figure), Value: reduce(values), Unit: unit})
		}
	}
	add(LongestOutage, result.Seconds, measured[result.MetricOutage], slices.Max)
	add(ConnectionsCut, result.Count, measured[result.MetricConnectionsCut], sum)
	if samples.Taken > 0 {
		figures = append(figures, result.Metric{Name: string(FailureRate), Value: samples.FailurePercent(), Unit: result.Percent})
	}
	add(Latency, result.Seconds, measured[result.MetricRequestMedian], slices.Max)
	add(Throughput, result.MegabitsPerSecond, measured[result.MetricThroughput], slices.Min)
	add(MedianProgramming, result.Seconds, programming, median)
	add(SlowestProgramming, result.Seconds, programming, slices.Max)
	add(SandboxStart, result.Seconds, measured[result.MetricSandboxStart], median)
	return figures
}

// In finds the figure among those that Figures returned.
func (f Figure) In(figures []result.Metric) (result.Metric, bool) {
	if i := slices.IndexFunc(figures, func(metric result.Metric) bool { return metric.Name == string(f) }); i >= 0 {
		return figures[i], true
	}
	return result.Metric{}, false
}

// AmountIn spells the figure, or returns "" if it was not measured.
func (f Figure) AmountIn(figures []result.Metric) string {
	if metric, measured := f.In(figures); measured {
		return metric.Amount()
	}
	return ""
}

func figuresOfBoth(before, after []result.Spec) []result.Difference {
	old, current := Figures(before), Figures(after)
	differences := []result.Difference{}
	for _, figure := range []Figure{LongestOutage, ConnectionsCut, FailureRate, Latency, Throughput, MedianProgramming, SlowestProgramming, SandboxStart} {
		if d := (result.Difference{Name: string(figure), Old: figure.AmountIn(old), New: figure.AmountIn(current)}); d.Old+d.New != "" {
			differences = append(differences, d)
		}
	}
	return differences
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[(len(values)-1)/2] }

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
