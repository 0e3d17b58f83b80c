package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/markdown"
	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// GitHub drops a job summary of more than 1 MiB.
const (
	maxMarkdownFindings = 10
	maxMarkdownEvidence = 3
	maxMarkdownGrids    = 8
	maxMarkdownText     = 4000
	maxMarkdownCell     = 400
	maxMarkdownRows     = 200
)

const markdownSignature = "<!-- " + stampStart

// writeMarkdownFile begins with the stamp, in a comment that does not show.
func writeMarkdownFile(w io.Writer, report *result.Report) error {
	if _, err := fmt.Fprintf(w, "%s%s -->\n\n", markdownSignature, strings.TrimPrefix(report.Stamp, stampStart)); err != nil {
		return err
	}
	return writeMarkdown(w, report)
}

func writeMarkdown(w io.Writer, report *result.Report) error {
	var document markdown.Document
	document.Heading(2, "hybrid-e2e: "+string(report.Verdict))
	document.Paragraph(fmt.Sprintf("%s %s in %s.", layout.Headline(report), layout.Counts(report.Specs), layout.Duration(report.Run.Seconds)))
	document.Notice(report.Notice)
	for _, finding := range report.Findings[:min(len(report.Findings), maxMarkdownFindings)] {
		addFinding(&document, finding)
	}
	addSection(&document, "Targets and peers", layout.GroupTable(report.Groups))
	addSection(&document, "Outages", layout.OutageTable(report.Specs))
	if comparison := report.BeforeAndAfter; comparison != nil {
		document.Heading(3, "Before and after")
		document.Paragraph(compare.Summary(comparison))
		addTables(&document, compare.Tables(comparison, "Before", "After")...)
	}
	addSection(&document, "Warnings", listOf("Warning", warnings(report.Specs)))
	addTested(&document, report)
	addNotTested(&document, report)
	addCluster(&document, report)
	return document.Write(w)
}

func addTested(document *markdown.Document, report *result.Report) {
	stages, failed := layout.Table{Header: []string{"Stage", "State", "Specs"}}, layout.Table{Header: []string{"Failed spec", "Why"}}
	for _, stage := range layout.Stages(report.Specs) {
		stages.Add(string(stage.Name), string(stage.State()), stage.Counts())
		for _, spec := range layout.InState(stage.Specs, result.Failed) {
			failed.Add(spec.Name, spec.Message)
		}
	}
	addSection(document, "Tested", stages)
	document.Paragraph(layout.Proof(report.Specs))
	addMatrices(document, report)
	addTables(document, failed)
}

func addNotTested(document *markdown.Document, report *result.Report) {
	specs := layout.Table{Header: []string{"Spec", "State", "Why"}}
	for _, spec := range slices.Concat(layout.InState(report.Specs, result.Skipped), layout.InState(report.Specs, result.Blocked)) {
		specs.Add(spec.Name, string(spec.State), spec.Message)
	}
	document.Heading(3, "Not tested")
	if run := report.Run; run.Profile != "" {
		text := "Specs beyond the " + run.Profile + " profile did not run, unless a flag asked for them."
		if run.Focus+run.Skip+run.LabelFilter != "" {
			text += " Neither did those that the focus, skip or label filter left out."
		}
		document.Paragraph(text)
	}
	if report.Run.Coverage != "" {
		document.Paragraph("The run covered " + report.Run.Coverage + ".")
	}
	addTables(document, specs, listOf("Untested nodes", untested(report.Cluster.Nodes)))
}

func addCluster(document *markdown.Document, report *result.Report) {
	facts := layout.Table{Header: []string{"Run", report.Run.ID}}
	facts.Add("Started", report.Run.Started.UTC().Format("2006-01-02 15:04 MST"))
	for _, fact := range append([]layout.Fact{{Name: "Context", Value: report.Cluster.Context}}, layout.Facts(report)...) {
		if fact.Value != "" {
			facts.Add(fact.Name, fact.Value)
		}
	}
	addSection(document, "Cluster", facts)
	addTables(document, layout.ComponentTable(report.Cluster.Components))
}

func listOf(head string, lines []string) layout.Table {
	table := layout.Table{Header: []string{head}}
	for _, line := range lines {
		table.Add(line)
	}
	return table
}

func addSection(document *markdown.Document, heading string, table layout.Table) {
	if len(table.Rows) > 0 {
		document.Heading(3, heading)
		addTables(document, table)
	}
}

func addTables(document *markdown.Document, tables ...layout.Table) {
	for _, table := range tables {
		shown := table.Rows[:min(len(table.Rows), maxMarkdownRows)]
		for _, row := range shown {
			for i := range row {
				row[i] = layout.Clip(row[i], maxMarkdownCell)
			}
		}
		document.Table(table.Header, shown)
		if more := len(table.Rows) - len(shown); more > 0 {
			document.Paragraph(fmt.Sprintf("And %d more, in report.json.", more))
		}
	}
}

func addFinding(document *markdown.Document, finding result.Finding) {
	document.Heading(3, string(finding.Severity)+": "+findingTitle(finding))
	document.Paragraph(layout.Clip(finding.Cause, maxMarkdownText))
	for _, evidence := range finding.Evidence[:min(len(finding.Evidence), maxMarkdownEvidence)] {
		document.Paragraph("From " + evidence.Source + ":")
		document.Code(layout.Clip(evidence.Text, maxMarkdownText))
	}
	var candidates [][]string
	for _, candidate := range finding.Candidates {
		candidates = append(candidates, []string{candidate.ID, candidate.Cause, candidate.TellApart})
	}
	document.Table([]string{"Fits", "Cause", "To tell"}, candidates)
	if finding.Fix != "" {
		document.Paragraph("Fix:")
		document.Code(finding.Fix)
	}
}

func addMatrices(document *markdown.Document, report *result.Report) {
	shown := 0
	for _, grid := range layout.Grids(report) {
		var paths screen
		if len(layout.InState(grid.Specs, result.Failed)) > 0 {
			paths.paths(grid)
		}
		if paths.Len() > 0 && shown < maxMarkdownGrids {
			document.Code(grid.Title + "\n" + paths.String())
			shown++
		}
	}
}
