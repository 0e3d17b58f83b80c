// Package layout arranges a report the way that every format shows it: specs by stage, and paths in grids.
package layout

import (
	"fmt"
	"strings"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const maxListed = 8

// List joins names, and counts those that would make it too long to read.
func List(names []string) string {
	if len(names) <= maxListed {
		return strings.Join(names, ", ")
	}
	shown := names[:maxListed-2]
	return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-len(shown))
}

// Plural counts things whose plural ends in s.
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Duration spells seconds as precisely as a reader cares for.
func Duration(seconds float64) string {
	switch {
	case seconds < 0.9995:
		return fmt.Sprintf("%.0fms", seconds*1000)
	case seconds < 59.95:
		return fmt.Sprintf("%.1fs", seconds)
	default:
		return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
	}
}

// Clip shortens text to about limit bytes, and says so.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + " [...]"
}

// Rounds says how a repeated spec fared, or nothing if it never failed.
func Rounds(rounds *result.Rounds) string {
	if rounds == nil || rounds.Failed == 0 {
		return ""
	}
	text := fmt.Sprintf("Failed in %d of %s (%.0f%%); the evidence is from round %d.",
		rounds.Failed, Plural(rounds.Tried, "round"), rounds.FailurePercent, rounds.Shown)
	var nodes []string
	for _, node := range rounds.Nodes {
		if node.Failed > 0 {
			nodes = append(nodes, fmt.Sprintf("%s %d/%d (%.0f%%)", node.Node, node.Failed, node.Tried, node.FailurePercent))
		}
	}
	if nodes != nil {
		text += " Broken paths by node: " + List(nodes) + "."
	}
	return text
}

// Metric spells a measurement, with its name and node.
func Metric(metric result.Metric) string {
	name := metric.Name
	if metric.Node != "" {
		name += " on " + metric.Node
	}
	return name + ": " + metric.Amount()
}

// Samples says what was sampled and, of a pass, what that proves.
func Samples(samples *result.Samples) string {
	if samples == nil {
		return ""
	}
	text := fmt.Sprintf("%d of %s failed", samples.Failed, Plural(samples.Taken, "sample"))
	if samples.RuledOutPercent > 0 {
		text += fmt.Sprintf(", which rules out a failure rate of %.1f%% for each node and direction, with 95%% confidence", samples.RuledOutPercent)
	}
	return text
}

// Proof sums up the samples of the specs that passed.
func Proof(specs []result.Spec) string {
	var sum result.Samples
	for _, spec := range InState(specs, result.Passed) {
		if spec.Samples != nil {
			sum.Add(*spec.Samples)
		}
	}
	if sum.Taken == 0 {
		return ""
	}
	return "In the specs that passed, " + Samples(&sum) + "."
}
