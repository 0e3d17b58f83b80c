package compare

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/markdown"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Summary counts the changes of each kind, in one line.
func (c *Comparison) Summary() string {
	var counts []string
	for _, kind := range kinds {
		if count := len(c.ofKind(kind)); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, kind.words()))
		}
	}
	verdict := "No regression"
	if c.Regressed {
		verdict = "Regression"
	}
	return fmt.Sprintf("%s: %s.", verdict, strings.Join(append(counts, fmt.Sprintf("%d unchanged", c.Unchanged)), ", "))
}

func (c *Comparison) verdicts() string {
	return fmt.Sprintf("The verdict was %s, and is %s.", c.OldVerdict, c.NewVerdict)
}

// WriteText prints the comparison for a terminal.
func (c *Comparison) WriteText(w io.Writer) error {
	var text strings.Builder
	for _, finding := range c.NewFindings {
		fmt.Fprintf(&text, "New finding: %s\n  %s\n\n", plaintext.Line(findingName(finding)), plaintext.Line(finding.Cause))
	}
	for _, kind := range kinds {
		changes := c.ofKind(kind)
		if len(changes) == 0 {
			continue
		}
		fmt.Fprintf(&text, "%s (%d)\n", kind.title(), len(changes))
		for _, change := range changes {
			fmt.Fprintf(&text, "  %s\n", plaintext.Line(change.Spec))
			for line := range strings.Lines(change.explanation()) {
				fmt.Fprintf(&text, "    %s\n", plaintext.Line(line))
			}
		}
		text.WriteString("\n")
	}
	if len(c.Environment) > 0 {
		text.WriteString("Environment\n")
		for _, difference := range c.Environment {
			fmt.Fprintf(&text, "  %s: %s -> %s\n", difference.Name, shown(difference.Old), shown(difference.New))
		}
		text.WriteString("\n")
	}
	fmt.Fprintln(&text, c.Summary(), c.verdicts())
	if c.Notice != "" {
		fmt.Fprintln(&text, plaintext.Line(c.Notice))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteJSON prints the comparison for programs.
func (c *Comparison) WriteJSON(w io.Writer) error { return reports.WriteJSON(w, c) }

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
	document.Paragraph(c.Summary() + " " + c.verdicts())
	var findings, changes, differences [][]string
	for _, finding := range c.NewFindings {
		findings = append(findings, []string{findingName(finding), finding.Cause})
	}
	for _, change := range c.Changes {
		changes = append(changes, []string{change.Kind.title(), change.Spec, strings.ReplaceAll(change.explanation(), "\n", "; ")})
	}
	for _, difference := range c.Environment {
		differences = append(differences, []string{difference.Name, shown(difference.Old), shown(difference.New)})
	}
	document.Table([]string{"New finding", "Cause"}, findings)
	document.Table([]string{"Change", "Spec", "Detail"}, changes)
	document.Table([]string{"Environment", "Old", "New"}, differences)
}

func (c *Comparison) ofKind(kind Kind) []Change {
	var changes []Change
	for _, change := range c.Changes {
		if change.Kind == kind {
			changes = append(changes, change)
		}
	}
	return changes
}

func (c Change) explanation() string {
	switch c.Kind {
	case NewlyBlocked:
		// It would repeat the failure above it.
		return ""
	default:
		return cmp.Or(c.Detail, layout.List(c.Paths))
	}
}

func (k Kind) words() string { return strings.ReplaceAll(string(k), "-", " ") }

func (k Kind) title() string { return strings.ToUpper(string(k[:1])) + k.words()[1:] }

func findingName(finding result.Finding) string {
	if len(finding.Nodes) == 0 {
		return finding.ID
	}
	return finding.ID + " on " + layout.List(finding.Nodes)
}

func shown(value string) string { return cmp.Or(plaintext.Line(value), "(none)") }
