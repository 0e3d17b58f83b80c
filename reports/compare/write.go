package compare

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/markdown"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Summary counts the changes of each kind, in one line.
func Summary(c *result.Comparison) string {
	var counts []string
	for _, kind := range kinds {
		if count := len(ofKind(c, kind)); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, wordsOf(kind)))
		}
	}
	verdict := "No regression"
	if c.Regressed {
		verdict = "Regression"
	}
	return fmt.Sprintf("%s: %s.", verdict, strings.Join(append(counts, fmt.Sprintf("%d unchanged", c.Unchanged)), ", "))
}

func (c *Comparison) conclusion() string {
	return fmt.Sprintf("%s The verdict was %s, and is %s.", Summary(&c.Comparison), c.OldVerdict, c.NewVerdict)
}

// WriteText prints the comparison for a terminal.
func (c *Comparison) WriteText(w io.Writer) error {
	var text strings.Builder
	for _, finding := range c.NewFindings {
		fmt.Fprintf(&text, "New finding: %s\n  %s\n\n", plaintext.Line(findingName(finding)), plaintext.Line(finding.Cause))
	}
	for _, kind := range kinds {
		changes := ofKind(&c.Comparison, kind)
		if len(changes) == 0 {
			continue
		}
		fmt.Fprintf(&text, "%s (%d)\n", titleOf(kind), len(changes))
		for _, change := range changes {
			fmt.Fprintf(&text, "  %s\n", plaintext.Line(change.Spec))
			for line := range strings.Lines(explanation(change)) {
				fmt.Fprintf(&text, "    %s\n", plaintext.Line(line))
			}
		}
		text.WriteString("\n")
	}
	writeDifferences(&text, "Figures", c.Figures)
	writeDifferences(&text, "Environment", c.Environment)
	fmt.Fprintln(&text, c.conclusion())
	if c.Notice != "" {
		fmt.Fprintln(&text, plaintext.Line(c.Notice))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func writeDifferences(text *strings.Builder, heading string, differences []result.Difference) {
	if len(differences) > 0 {
		fmt.Fprintf(text, "%s\n  %s\n\n", heading, strings.Join(layout.Differences(differences), "\n  "))
	}
}

// WriteMarkdown prints the comparison for a pull request or a job summary.
func (c *Comparison) WriteMarkdown(w io.Writer) error {
	var document markdown.Document
	document.Heading(2, "hybrid-e2e: comparison")
	document.Notice(c.Notice)
	c.AddTo(&document)
	return document.Write(w)
}

// AddTo adds the body of WriteMarkdown to a document.
func (c *Comparison) AddTo(document *markdown.Document) {
	document.Paragraph(c.conclusion())
	findings := layout.Table{Header: []string{"New finding", "Cause"}}
	for _, finding := range c.NewFindings {
		findings.Add(findingName(finding), finding.Cause)
	}
	for _, table := range append([]layout.Table{findings}, Tables(&c.Comparison, "Old", "New")...) {
		document.Table(table.Header, table.Rows)
	}
}

// Tables has the changes, the figures and the environment, with the given names for the two sides.
func Tables(c *result.Comparison, old, current string) []layout.Table {
	changes := layout.Table{Header: []string{"Change", "Spec", "Detail"}}
	for _, change := range c.Changes {
		changes.Add(titleOf(change.Kind), change.Spec, strings.ReplaceAll(explanation(change), "\n", "; "))
	}
	return []layout.Table{
		changes, layout.DifferenceTable(c.Figures, "Figure", old, current), layout.DifferenceTable(c.Environment, "Environment", old, current),
	}
}

func ofKind(c *result.Comparison, kind result.ChangeKind) []result.Change {
	var changes []result.Change
	for _, change := range c.Changes {
		if change.Kind == kind {
			changes = append(changes, change)
		}
	}
	return changes
}

func explanation(change result.Change) string {
	if change.Kind == NewlyBlocked {
		// It would repeat the failure above it.
		return ""
	}
	return cmp.Or(change.Detail, layout.List(change.Paths))
}

func wordsOf(kind result.ChangeKind) string { return strings.ReplaceAll(string(kind), "-", " ") }

func titleOf(kind result.ChangeKind) string {
	words := cmp.Or(wordsOf(kind), "changed")
	return strings.ToUpper(words[:1]) + words[1:]
}

func findingName(finding result.Finding) string {
	if len(finding.Nodes) == 0 {
		return finding.ID
	}
	return finding.ID + " on " + layout.List(finding.Nodes)
}
