// Package page renders report.html: one file that needs no network. Only the copy buttons and the detail of a cell
// need scripts.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

var (
	//go:embed page.html
	markup string
	//go:embed rows.html
	rowsMarkup string
	//go:embed page.css
	embeddedStyle string
	//go:embed page.js
	embeddedScript string
)

// Browsers hash what they parsed, which has no carriage returns, whatever a checkout on Windows did to the files.
var (
	style  = strings.ReplaceAll(embeddedStyle, "\r", "")
	script = strings.ReplaceAll(embeddedScript, "\r", "")
)

// NewTemplate returns one that has "rows", which shows a layout.Table.
func NewTemplate() *template.Template { return template.Must(template.New("page").Parse(rowsMarkup)) }

var pageTemplate = template.Must(NewTemplate().Funcs(template.FuncMap{
	"counts":            layout.Counts,
	"duration":          layout.Duration,
	"list":              layout.List,
	"metric":            layout.Metric,
	"plural":            layout.Plural,
	"rounds":            layout.Rounds,
	"samples":           layout.Samples,
	"proof":             layout.Proof,
	"groupTable":        layout.GroupTable,
	"outageTable":       layout.OutageTable,
	"componentTable":    layout.ComponentTable,
	"comparisonSummary": compare.Summary,
	"comparisonTables":  compare.Tables,
	"glyph":             stateGlyph,
	"split":             strings.Split,
	"firstLine": func(text string) string {
		line, _, _ := strings.Cut(text, "\n")
		return line
	},
	"isWebLink": func(link string) bool {
		return strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://")
	},
}).Parse(markup))

type content struct {
	*result.Report
	Headline string
	Facts    []layout.Fact
	Stages   []layout.Stage
	Maps     *heatMaps
	Speeds   []speedTable
	Timeline timeline
	Head
	Script template.JS
}

// Head is the style sheet of a page, and the content security policy that allows it.
type Head struct {
	Style  template.CSS
	Policy string
}

// NewHead adds a page's own rules to those of report.html.
func NewHead(ownStyle string) Head {
	whole := style + strings.ReplaceAll(ownStyle, "\r", "")
	// Were text from the cluster ever to become markup, it could still neither run nor load anything.
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s", digest(whole), digest(script))
	return Head{template.CSS(whole), policy}
}

// Write renders a report that has been through the guard.
func Write(w io.Writer, report *result.Report) error {
	return pageTemplate.Execute(w, content{
		Report:   report,
		Headline: layout.Headline(report),
		Facts:    layout.Facts(report),
		Stages:   layout.Stages(report.Specs),
		Maps:     newHeatMaps(report),
		Speeds:   newSpeedTables(report),
		Timeline: newTimeline(report),
		Head:     NewHead(""),
		Script:   template.JS(script),
	})
}

// Noteworthy picks the specs that are shown without a click.
func (c content) Noteworthy() []result.Spec {
	var specs []result.Spec
	for _, stage := range c.Stages {
		for _, spec := range stage.Specs {
			if spec.State == result.Failed || spec.SkipKind == result.SkipLacking || len(spec.Warnings) > 0 {
				specs = append(specs, spec)
			}
		}
	}
	return specs
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// stateGlyph tells states apart without colour.
func stateGlyph(state result.State) string {
	return map[result.State]string{result.Passed: "✓", result.Failed: "✕", result.Blocked: "⊘", result.Skipped: "–"}[state]
}
