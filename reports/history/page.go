package history

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/page"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// maxRoomyRuns is how many columns have room for a glyph and a date each.
const maxRoomyRuns = 45

var (
	//go:embed history.html
	markup string
	//go:embed history.css
	style string
)

var pageTemplate = template.Must(page.NewTemplate().Funcs(template.FuncMap{
	"date":    dateOf,
	"glyph":   func(r Result) string { return map[Result]string{Green: "✓", Red: "✕", Neither: "–"}[r] },
	"changes": func(changes []result.Difference) string { return strings.Join(layout.Differences(changes), "\n") },
}).Parse(markup))

type content struct {
	*History
	page.Head
	Periods        []*period
	CauseTable     layout.Table
	Changed, Quiet grid
	Charts         []chart
}

// grid is some specs, by runs.
type grid struct {
	Runs  []*Run
	Specs []Spec
}

func (g grid) Dense() bool { return len(g.Runs) > maxRoomyRuns }

// chart is one figure over the runs. Positions are percentages, so that it fills any width.
type chart struct {
	Title, Top, Latest string
	Points             []point
	// Changes are the positions of the runs before which the cluster changed.
	Changes []point
}

// point has a line from the one before it.
type point struct{ X, Y, FromX, FromY, Title string }

// WriteHTML writes one file that loads nothing and runs no script.
func (h *History) WriteHTML(w io.Writer) error {
	stable := h.inState(Stable)
	c := content{
		History: h, Head: page.NewHead(style), Periods: h.periods(), CauseTable: h.causeTable(),
		Changed: grid{h.Runs, h.Specs[:len(h.Specs)-len(stable)]}, Quiet: grid{h.Runs, stable},
	}
	for _, figure := range []compare.Figure{
		compare.MedianProgramming, compare.SlowestProgramming, compare.Latency, compare.Throughput, compare.FailureRate, compare.SandboxStart,
	} {
		if chart := h.chartOf(figure); len(chart.Points) > 0 {
			c.Charts = append(c.Charts, chart)
		}
	}
	return pageTemplate.Execute(w, c)
}

func (h *History) chartOf(figure compare.Figure) chart {
	var top result.Metric
	for _, run := range h.Runs {
		if metric, measured := figure.In(run.Figures); measured && metric.Value >= top.Value {
			top = metric
		}
	}
	c := chart{Title: string(figure), Top: top.Amount()}
	for i, run := range h.Runs {
		x := fmt.Sprintf("%.2f%%", 100*(float64(i)+0.5)/float64(len(h.Runs)))
		if len(run.Changes) > 0 {
			c.Changes = append(c.Changes, point{X: x, Title: strings.Join(layout.Differences(run.Changes), "\n")})
		}
		metric, measured := figure.In(run.Figures)
		if !measured {
			continue
		}
		p := point{X: x, Y: "100%", Title: dateOf(run.Started) + ": " + metric.Amount()}
		if top.Value > 0 {
			p.Y = fmt.Sprintf("%.1f%%", 100-100*metric.Value/top.Value)
		}
		if p.FromX, p.FromY = p.X, p.Y; len(c.Points) > 0 {
			p.FromX, p.FromY = c.Points[len(c.Points)-1].X, c.Points[len(c.Points)-1].Y
		}
		c.Points, c.Latest = append(c.Points, p), metric.Amount()
	}
	return c
}
