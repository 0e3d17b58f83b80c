package page

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	maxProbesShown = 25
	maxDetail      = 4000
	// Beyond this a full map could not be read, and would make the page too heavy to open.
	maxFullMapNodes = 200
)

type look struct{ Class, Glyph, Meaning string }

var looks = []look{
	layout.MarkSkipped: {"skipped", "–", "skipped"},
	layout.MarkOK:      {"passed", "✓", "ok; greener took longer"},
	layout.MarkBlocked: {"blocked", "⊘", "blocked by an earlier stage"},
	layout.MarkLate:    {"late", "!", "ok, but late"},
	layout.MarkUnknown: {"unknown", "?", "could not probe"},
	layout.MarkBroken:  {"failed", "✕", "broken"},
}

type heatMaps struct {
	Broken, Others []heatMap
	Legend         []look
	// Probes is what the script shows for a cell, which names them by their index.
	Probes []probeDetail
	index  map[*layout.Probe]int
}

type heatMap struct {
	Title  string
	State  result.State
	Counts string
	// Full may be set where Table is folded.
	Table, Full *table
}

type table struct {
	Dense, Slanted bool
	Groups         []group
	Targets        []heading
	Rows           []row
}

// group is a run of rows or columns of one system.
type group struct {
	Name string
	Span int
}

type heading struct {
	Label       string
	StartsGroup bool
}

type row struct {
	Label string
	// Group is set on the first row of each system.
	Group *group
	Cells []cell
}

// cell is a probed pair, or with Gap a run of pairs that were not probed.
type cell struct {
	look
	Gap                 int
	StartsGroup         bool
	Text, Label, Probes string
	Total               int
}

type probeDetail struct {
	Class   string `json:"class"`
	Outcome string `json:"outcome"`
	Route   string `json:"route"`
	Spec    string `json:"spec"`
	Facts   string `json:"facts,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Repeat  string `json:"repeat,omitempty"`
}

func newHeatMaps(report *result.Report) *heatMaps {
	maps := &heatMaps{Legend: looks, Probes: []probeDetail{}, index: map[*layout.Probe]int{}}
	for _, grid := range layout.Grids(report) {
		all := grid.All()
		if len(all) == 0 {
			continue
		}
		entry := heatMap{Title: grid.Title, State: layout.Stage{Specs: grid.Specs}.State(), Counts: pathCounts(all)}
		if grid.PerNode() {
			grid = grid.InOneColumn()
		}
		entry.Table = maps.table(grid.Folded())
		if grid.Large() && len(report.Cluster.Nodes) <= maxFullMapNodes {
			entry.Full = maps.table(grid)
		}
		if entry.State == result.Failed {
			maps.Broken = append(maps.Broken, entry)
		} else {
			maps.Others = append(maps.Others, entry)
		}
	}
	return maps
}

func pathCounts(all layout.Cell) string {
	total := layout.Plural(len(all), "path")
	if broken := len(all.Marked(layout.MarkBroken)); broken > 0 {
		return fmt.Sprintf("%d of %s broken", broken, total)
	}
	return total
}

func (m *heatMaps) table(grid layout.Grid) *table {
	t := &table{Dense: grid.Large()}
	columnGroups, rowGroups := groupsOf(grid.Targets), groupsOf(grid.Sources)
	for i, target := range grid.Targets {
		if columnGroups[i] != nil {
			t.Groups = append(t.Groups, *columnGroups[i])
		}
		t.Targets = append(t.Targets, heading{target.Label, columnGroups[i] != nil})
		t.Slanted = t.Slanted || t.Dense || (len(target.Label) > 18 && len(grid.Targets) > 2)
	}
	for y, source := range grid.Sources {
		r := row{Label: source.Label, Group: rowGroups[y]}
		for x, target := range grid.Targets {
			probes, startsGroup := grid.At(source, target), t.Targets[x].StartsGroup
			switch last := len(r.Cells) - 1; {
			case len(probes) > 0:
				c := m.cell(probes)
				c.StartsGroup, c.Label = startsGroup, fmt.Sprintf("%s → %s: %s", source.Label, target.Label, probes.Summary())
				r.Cells = append(r.Cells, c)
			case !startsGroup && r.Cells[last].Gap > 0:
				r.Cells[last].Gap++
			default:
				r.Cells = append(r.Cells, cell{Gap: 1, StartsGroup: startsGroup})
			}
		}
		t.Rows = append(t.Rows, r)
	}
	return t
}

// groupsOf has an entry for each end, which is nil unless a group starts there.
func groupsOf(ends []layout.End) []*group {
	groups := make([]*group, len(ends))
	var current *group
	for i, end := range ends {
		if current == nil || current.Name != string(end.OS) {
			current = &group{Name: string(end.OS)}
			groups[i] = current
		}
		current.Span++
	}
	return groups
}

func (m *heatMaps) cell(probes layout.Cell) cell {
	c := cell{look: looks[probes.Mark()], Text: probes.Summary(), Total: len(probes)}
	if probes.Mark() == layout.MarkOK {
		slowest := 0.0
		for _, probe := range probes {
			if probe.FirstSuccessSeconds != nil {
				slowest = max(slowest, *probe.FirstSuccessSeconds)
			}
		}
		c.Class += heat(slowest)
	}
	var indexes []string
	for _, probe := range probes[:min(len(probes), maxProbesShown)] {
		if _, listed := m.index[probe]; !listed {
			m.index[probe] = len(m.Probes)
			m.Probes = append(m.Probes, detailOf(probe))
		}
		indexes = append(indexes, strconv.Itoa(m.index[probe]))
	}
	c.Probes = strings.Join(indexes, ",")
	return c
}

func heat(firstSuccessSeconds float64) string {
	switch {
	case firstSuccessSeconds >= 15:
		return " slower"
	case firstSuccessSeconds >= 3:
		return " slow"
	default:
		return ""
	}
}

func detailOf(probe *layout.Probe) probeDetail {
	var facts []string
	if probe.Target != "" {
		facts = append(facts, probe.Target)
	}
	if probe.Attempts > 0 {
		facts = append(facts, layout.Plural(probe.Attempts, "attempt"))
	}
	if probe.FirstSuccessSeconds != nil {
		facts = append(facts, "first success after "+layout.Duration(*probe.FirstSuccessSeconds))
	}
	if probe.Outage != nil {
		facts = append(facts, fmt.Sprintf("down for %.1f s", probe.Outage.Seconds))
		if probe.Outage.ConnectionCut {
			facts = append(facts, "its held connection was cut")
		}
	}
	if probe.Samples != nil {
		facts = append(facts, layout.Samples(probe.Samples))
	}
	if probe.LossPercent != nil {
		facts = append(facts, fmt.Sprintf("%.3g%% lost", *probe.LossPercent))
	}
	return probeDetail{
		Class: looks[layout.MarkOf(probe.Path)].Class, Outcome: layout.Cell{probe}.Summary(),
		Route: strings.ReplaceAll(layout.Route(probe.Path), " -> ", " → "), Spec: probe.Spec,
		Facts: strings.Join(facts, " · "), Detail: layout.Clip(probe.Detail, maxDetail), Repeat: probe.Repeat,
	}
}
