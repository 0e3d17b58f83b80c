package history

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/markdown"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// maxChangesShown leaves the rest to the JSON.
const maxChangesShown = 15

// period is the specs that are in one state since the same run, and so most likely share a cause.
type period struct {
	Title   string
	State   State
	Facts   []string
	Changes []result.Difference
	Specs   layout.Table
}

func dateOf(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

func (r RunRef) describe() string { return dateOf(r.Started) + " in " + r.Path }

// Headline sums up the runs and the specs. Times are in UTC.
func (h *History) Headline() string {
	var verdicts, specs []string
	for _, verdict := range []result.Verdict{result.VerdictPass, result.VerdictPartial, result.VerdictFail, result.VerdictError} {
		if n := len(slices.DeleteFunc(slices.Clone(h.Runs), func(run *Run) bool { return run.Verdict != verdict })); n > 0 {
			verdicts = append(verdicts, fmt.Sprintf("%d %s", n, verdict))
		}
	}
	for _, state := range states {
		specs = append(specs, fmt.Sprintf("%d %s", len(h.inState(state)), state))
	}
	if len(h.Untested) > 0 {
		specs = append(specs, fmt.Sprintf("%d never tested", len(h.Untested)))
	}
	return fmt.Sprintf("%s from %s to %s UTC: %s. Specs: %s.", layout.Plural(len(h.Runs), "run"),
		dateOf(h.Runs[0].Started), dateOf(h.Runs[len(h.Runs)-1].Started), strings.Join(verdicts, ", "), strings.Join(specs, ", "))
}

func (h *History) inState(state State) []Spec {
	return slices.DeleteFunc(slices.Clone(h.Specs), func(spec Spec) bool { return spec.State != state })
}

func (h *History) periods() []*period {
	var periods []*period
	for _, spec := range h.Specs {
		if spec.State == Stable {
			continue
		}
		p := newPeriod(spec)
		if i := slices.IndexFunc(periods, func(other *period) bool { return other.State == p.State && slices.Equal(other.Facts, p.Facts) }); i >= 0 {
			p = periods[i]
		} else {
			periods = append(periods, p)
		}
		p.Specs.Add(fmt.Sprintf("%d of %d (%.0f%%)", spec.Red, spec.Red+spec.Green, spec.FailurePercent), spec.Name)
	}
	return periods
}

func newPeriod(spec Spec) *period {
	p := &period{
		State: spec.State, Changes: spec.Changes[:min(len(spec.Changes), maxChangesShown)], Specs: layout.Table{Header: []string{"Red runs", "Spec"}},
		Facts: []string{"No earlier run is green.", "First red: " + spec.FirstRed.describe()},
	}
	since := spec.FirstRed
	if spec.LastGreen != nil {
		p.Facts[0] = "Last green: " + spec.LastGreen.describe()
	}
	if spec.GreenAgain != nil {
		since, p.Facts = spec.GreenAgain, append(p.Facts, "Green again: "+spec.GreenAgain.describe())
	}
	switch {
	case spec.LastGreen == nil:
	case len(spec.Changes) == 0:
		p.Facts = append(p.Facts, "The reports of the last green and the first red run show no change in the cluster.")
	case len(spec.Changes) > maxChangesShown:
		p.Facts = append(p.Facts, fmt.Sprintf("Of %d changes between the last green and the first red run, the rarest:", len(spec.Changes)))
	default:
		p.Facts = append(p.Facts, "Changed between the last green and the first red run:")
	}
	p.Title = strings.ToUpper(string(spec.State[:1])) + string(spec.State[1:]) + " since " + dateOf(since.Started)
	return p
}

func (p *period) ChangeTable() layout.Table {
	return layout.DifferenceTable(p.Changes, "Change", "Last green", "First red")
}

func (h *History) causeTable() layout.Table {
	table := layout.Table{Header: []string{"Cause", "Nodes", "Runs", "Specs", "First", "Last"}}
	for _, cause := range h.Causes {
		table.Add(cause.ID, cause.NodeClass.String(), fmt.Sprint(cause.Runs), fmt.Sprint(len(cause.Specs)), dateOf(cause.First.Started), dateOf(cause.Last.Started))
	}
	return table
}

// WriteText prints the history for a terminal.
func (h *History) WriteText(w io.Writer) error {
	var text strings.Builder
	section := func(heading string, lines ...string) {
		fmt.Fprintln(&text, heading)
		for _, line := range lines {
			fmt.Fprintln(&text, "  "+line)
		}
		text.WriteString("\n")
	}
	rowsOf := func(table layout.Table) []string { return strings.Split(strings.TrimSpace(table.Aligned()), "\n") }
	for _, p := range h.periods() {
		var lines []string
		for _, fact := range p.Facts {
			lines = append(lines, plaintext.Line(fact))
		}
		for _, change := range layout.Differences(p.Changes) {
			lines = append(lines, "  "+change)
		}
		section(p.Title, append(lines, rowsOf(p.Specs)...)...)
	}
	if len(h.Causes) > 0 {
		section("Failures by cause and class of node", rowsOf(h.causeTable())...)
	}
	fmt.Fprintln(&text, strings.TrimSpace(h.Headline()+"\n"+h.Notice))
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteMarkdown prints the history for an issue or a job summary.
func (h *History) WriteMarkdown(w io.Writer) error {
	var document markdown.Document
	addTable := func(table layout.Table) { document.Table(table.Header, table.Rows) }
	document.Heading(2, "hybrid-e2e: history")
	document.Paragraph(h.Headline())
	document.Notice(h.Notice)
	for _, p := range h.periods() {
		document.Heading(3, p.Title)
		for _, fact := range p.Facts {
			document.Paragraph(fact)
		}
		addTable(p.ChangeTable())
		addTable(p.Specs)
	}
	if len(h.Causes) > 0 {
		document.Heading(3, "Failures by cause and class of node")
		addTable(h.causeTable())
	}
	for _, line := range h.LeftOut {
		document.Paragraph("Left out: " + line)
	}
	return document.Write(w)
}
