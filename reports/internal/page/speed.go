package page

import (
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// speedColumns are in the order of the table's head.
var speedColumns = [...]string{
	result.MetricConnectMedian, result.MetricConnectP90, result.MetricRequestMedian, result.MetricRequestP90, result.MetricThroughput,
}

type speedTable struct {
	Title string
	Rows  []*speedRow
}

type speedRow struct {
	Paths, Node string
	Figures     [len(speedColumns)]string
}

// newSpeedTables puts the figures of the latency and the throughput spec of one direction in one row.
func newSpeedTables(report *result.Report) []speedTable {
	bySystem, byNode := speedTable{Title: "The median path, for each pair of systems"}, speedTable{Title: "The best path of each node"}
	rows := map[[2]string]*speedRow{}
	for _, spec := range report.Specs {
		for _, metric := range spec.Metrics {
			column := slices.Index(speedColumns[:], metric.Name)
			if column < 0 {
				continue
			}
			key, table := [2]string{directionOf(spec.Labels), metric.Node}, &byNode
			if metric.Node == "" {
				table = &bySystem
			}
			if rows[key] == nil {
				rows[key] = &speedRow{Paths: key[0], Node: metric.Node}
				table.Rows = append(table.Rows, rows[key])
			}
			rows[key].Figures[column] = metric.Amount()
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return []speedTable{bySystem, byNode}
}

func directionOf(labels []string) string {
	var from, to string
	for _, label := range labels {
		if system, found := strings.CutPrefix(label, "from-"); found {
			from = system
		} else if system, found := strings.CutPrefix(label, "to-"); found {
			to = system
		}
	}
	text := from + " → " + to
	if slices.Contains(labels, "same-node") {
		text = "on one " + to + " node"
	}
	if from == string(result.Linux) && to == from {
		text += " (control)"
	}
	return text
}
