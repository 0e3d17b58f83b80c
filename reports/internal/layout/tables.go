package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const maxCell = 300

// Table is text that every format shows in the same rows and columns.
type Table struct {
	Header []string
	Rows   [][]string
}

// Add adds a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Aligned is the table for a terminal, or "" if it has no rows.
func (t Table) Aligned() string {
	if len(t.Rows) == 0 {
		return ""
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = plaintext.Line(cell)
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	// A strings.Builder takes every write.
	_ = columns.Flush()
	return text.String()
}

func side(value string) string { return cmp.Or(Clip(plaintext.Line(value), maxCell), "(none)") }

// Differences spells each in a line.
func Differences(differences []result.Difference) []string {
	var lines []string
	for _, d := range differences {
		lines = append(lines, fmt.Sprintf("%s: %s -> %s", plaintext.Line(d.Name), side(d.Old), side(d.New)))
	}
	return lines
}

// DifferenceTable has three columns, with the given heads.
func DifferenceTable(differences []result.Difference, header ...string) Table {
	table := Table{Header: header}
	for _, d := range differences {
		table.Add(d.Name, side(d.Old), side(d.New))
	}
	return table
}

// GroupTable sets the target nodes against their peers.
func GroupTable(groups []result.NodeGroup) Table {
	table := Table{Header: []string{"Role", "System", "Nodes", "Broken paths", "Failed samples"}}
	for _, group := range groups {
		role := "peer"
		if group.Target {
			role = "target"
		}
		table.Add(role, strings.TrimSpace(string(group.OS)+" "+group.Build), List(group.Nodes),
			fmt.Sprintf("%d of %d", group.Broken, group.Paths), fmt.Sprintf("%d of %d", group.Samples.Failed, group.Samples.Taken))
	}
	return table
}

// OutageTable has a row for each restart, and for the user's command.
func OutageTable(specs []result.Spec) Table {
	table := Table{Header: []string{"Disruption", "Longest outage", "Held connections cut"}}
	for _, spec := range specs {
		for _, outage := range spec.Metrics {
			cut := slices.IndexFunc(spec.Metrics, func(m result.Metric) bool { return m.Name == result.MetricConnectionsCut && m.Node == outage.Node })
			if outage.Name != result.MetricOutage || cut < 0 {
				continue
			}
			what := string(spec.Check) + " on " + outage.Node
			if spec.Check == result.CheckDuring {
				what = "the command of --during"
			}
			held := 0
			for _, path := range spec.Paths {
				// The variant of a restart's path ends with the restarted node.
				if path.Outage != nil && (outage.Node == "" || strings.HasSuffix(path.Variant, " "+outage.Node)) {
					held++
				}
			}
			table.Add(what, fmt.Sprintf("%.1f s", outage.Value), fmt.Sprintf("%s of %d", spec.Metrics[cut].Amount(), held))
		}
	}
	return table
}

// ComponentTable lists the network's workloads. Their flags and settings are left to report.json.
func ComponentTable(components []result.Component) Table {
	table := Table{Header: []string{"Part", "Workload", "Replicas", "Images"}}
	for _, component := range components {
		replicas := ""
		if component.Replicas != nil {
			replicas = fmt.Sprint(*component.Replicas)
		}
		if len(component.Containers) > 0 {
			table.Add(string(component.Role), component.Title(), replicas, Images(component))
		}
	}
	return table
}

// Images lists those of a component, each once.
func Images(component result.Component) string {
	var images []string
	for _, container := range component.Containers {
		if !slices.Contains(images, container.Image) {
			images = append(images, container.Image)
		}
	}
	return strings.Join(images, ", ")
}
