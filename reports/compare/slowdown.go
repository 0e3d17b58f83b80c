package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	firstSuccess = "time to first success"
	allNodes     = ""
)

// The extended specs change Services and policies side by side, and can hold each other up by churnSeconds.
const churnSeconds = 20

// untimed stages wait on registries and caches, which say nothing of the network.
var untimed = []result.Stage{result.StageSetup, result.StageNodes, result.StageImage, result.StageIIS}

// timings holds times and throughputs by measure, then by node.
type timings map[string]map[string][]float64

// slowdown describes each of a spec's times and throughputs that got worse beyond noise, or returns "".
func slowdown(before, after result.Spec) string {
	if slices.Contains(untimed, after.Stage) {
		return ""
	}
	old, current := timingsOf(before), timingsOf(after)
	var slower []string
	for _, measure := range slices.Sorted(maps.Keys(current)) {
		was, _ := slowest(measure, old[measure])
		if measure == firstSuccess {
			// A node with one path has no median. That path counts among all of the spec's.
			maps.DeleteFunc(current[measure], func(node string, times []float64) bool { return node != allNodes && len(times) == 1 })
		}
		is, node := slowest(measure, current[measure])
		if old[measure] == nil || !result.FarSlower(measure, is, was) {
			continue
		}
		if measure == firstSuccess && slices.Contains(after.Labels, "extended") && is < was+churnSeconds {
			continue
		}
		verb, unit := "rose", result.Seconds
		if measure == result.MetricThroughput {
			verb, unit = "fell", result.MegabitsPerSecond
		}
		text := fmt.Sprintf("%s %s from %s to %s", measure, verb, result.Metric{Value: was, Unit: unit}.Amount(), result.Metric{Value: is, Unit: unit}.Amount())
		if node != allNodes {
			text += " on " + node
		}
		slower = append(slower, text)
	}
	return strings.Join(slower, "; ")
}

func timingsOf(spec result.Spec) timings {
	all := timings{}
	add := func(measure, node string, seconds float64) {
		if all[measure] == nil {
			all[measure] = map[string][]float64{}
		}
		all[measure][node] = append(all[measure][node], seconds)
	}
	for _, path := range spec.Paths {
		if path.Outcome == result.OK && path.FirstSuccessSeconds != nil {
			for _, node := range slices.Compact([]string{allNodes, path.From, path.To}) {
				add(firstSuccess, node, *path.FirstSuccessSeconds)
			}
		}
	}
	for _, metric := range spec.Metrics {
		if metric.Unit == result.Seconds || metric.Name == result.MetricThroughput {
			add(metric.Name, metric.Node, metric.Value)
		}
	}
	return all
}

// slowest returns the worst of the nodes' medians: one slow probe does not count, and one slow node does.
// Nodes are not matched by name, since two clusters seldom share names.
func slowest(measure string, byNode map[string][]float64) (worst float64, node string) {
	for i, name := range slices.Sorted(maps.Keys(byNode)) {
		median := median(byNode[name])
		isWorse := median > worst
		if measure == result.MetricThroughput {
			isWorse = median < worst
		}
		// A node's name says more than a tie with the figure for all nodes.
		if i == 0 || isWorse || median == worst && node == allNodes && measure != firstSuccess {
			worst, node = median, name
		}
	}
	return worst, node
}
