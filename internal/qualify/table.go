package qualify

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/hybrid-e2e/hybrid-e2e/internal/markdown"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

var columns = []string{
	"Cell", "Ran", "Kubernetes", "Windows build", "Verdict", "Passed", "Failed", "Blocked", "Skipped", "N/A",
	"Failure rate", "Latency", "Throughput", "Regressed", "Qualified",
}

const figuresLegend = "The failure rate is the share of sampled connections, queries and datagrams that failed. Latency (of an HTTP request) and " +
	"TCP throughput are the medians of the worst pair of systems that includes Windows."

func (q *Qualification) table() [][]string {
	var table [][]string
	for _, row := range q.Cells {
		report := cmp.Or(row.report, &result.Report{Verdict: "not run"})
		var builds []string
		for _, node := range report.Cluster.NodesOf(result.Windows) {
			builds = append(builds, node.Build)
		}
		slices.Sort(builds)
		build, regressed := strings.Join(slices.Compact(builds), ", "), ""
		if row.Comparison != nil {
			regressed = yesOrNo(row.Comparison.Regressed)
		}
		cells := []string{row.Name(), report.Cluster.CNI.Version, report.Cluster.KubernetesVersion, build, string(report.Verdict)}
		counts := tally(report, q.excused())
		for _, count := range []int{counts.passed, counts.failed, counts.blocked, counts.skipped, counts.inapplicable} {
			cells = append(cells, strconv.Itoa(count))
		}
		figures := compare.Figures(report.Specs)
		cells = append(cells, compare.FailureRate.AmountIn(figures), compare.Latency.AmountIn(figures), compare.Throughput.AmountIn(figures))
		cells = append(cells, regressed, yesOrNo(row.Qualified))
		for i := range cells {
			cells[i] = cmp.Or(plaintext.Line(cells[i]), "-")
		}
		table = append(table, cells)
	}
	return table
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// remarks go under the table.
func (q *Qualification) remarks() []string {
	var remarks []string
	for _, row := range q.Cells {
		if !row.Qualified {
			remarks = append(remarks, fmt.Sprintf("%s is not qualified: %s.", row.Name(), strings.Join(row.Reasons, "; ")))
		}
		for _, warning := range row.Warnings {
			remarks = append(remarks, fmt.Sprintf("Warning for %s: %s.", row.Name(), warning))
		}
	}
	if len(q.CannotHave) > 0 {
		remarks = append(remarks, fmt.Sprintf("Not applicable on the %s provider's clusters: %s.", q.Provider, strings.Join(q.CannotHave, ", ")))
	}
	if len(q.NotApplicable) > 0 {
		remarks = append(remarks, "Declared not applicable: "+strings.Join(q.NotApplicable, ", ")+".")
	}
	return remarks
}

// WriteText prints the comparisons, then the table, for a terminal.
func (q *Qualification) WriteText(w io.Writer) error {
	var text strings.Builder
	for _, row := range q.Cells {
		if row.Comparison != nil {
			fmt.Fprintf(&text, "\nFrom %s to %s\n\n", row.ComparedWith, row.Name())
			comparison := *row.Comparison
			comparison.Notice = ""
			if err := comparison.WriteText(&text); err != nil {
				return err
			}
		}
	}
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(aligned, "\n%s\n", strings.Join(columns, "\t"))
	for _, cells := range q.table() {
		fmt.Fprintln(aligned, strings.Join(cells, "\t"))
	}
	if err := aligned.Flush(); err != nil {
		return err
	}
	text.WriteString("\n")
	for _, line := range append(q.remarks(), q.Notice) {
		if line != "" {
			fmt.Fprintln(&text, plaintext.Line(line))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteJSON prints qualification.json.
func (q *Qualification) WriteJSON(w io.Writer) error { return reports.WriteJSON(w, q) }

// WriteMarkdown prints qualification.md.
func (q *Qualification) WriteMarkdown(w io.Writer) error {
	var document markdown.Document
	document.Heading(2, generator+": qualification of "+q.Cells[0].CNI)
	document.Notice(q.Notice)
	document.Table(columns, q.table())
	document.Paragraph(figuresLegend)
	for _, remark := range q.remarks() {
		document.Paragraph(remark)
	}
	for _, row := range q.Cells {
		if row.Comparison != nil {
			document.Heading(3, fmt.Sprintf("From %s to %s", row.ComparedWith, row.Name()))
			row.Comparison.AddTo(&document)
		}
	}
	return document.Write(w)
}
