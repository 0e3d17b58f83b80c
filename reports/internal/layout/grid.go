package layout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Grid holds the paths of one check by source and target. It spans all the specs of that check, because the paths that
// work say as much about a fault as those that do not.
type Grid struct {
	Title            string
	Specs            []result.Spec
	Sources, Targets []End
	cells            map[[2]End]Cell
	// probed has the keys of cells, row by row. A large grid is sparse, so nothing may visit every pair of ends.
	probed [][2]End
}

// End heads a row or a column.
type End struct {
	Label string
	// Node and OS are empty for an end that is no node, such as outside. A folded end has only OS.
	Node string
	OS   result.OS
}

// Cell holds the paths between two ends, the worst first.
type Cell []*Probe

// Probe is a path and the name of its spec.
type Probe struct {
	Spec string
	result.Path
}

// Grids makes a grid for each check, in the order of the stages.
func Grids(report *result.Report) []Grid {
	systems := map[string]result.OS{}
	for _, node := range report.Cluster.Nodes {
		systems[node.Name] = node.OS
	}
	var grids []Grid
	for _, stage := range Stages(report.Specs) {
		for _, spec := range stage.Specs {
			title := spec.Name
			if spec.Check != "" {
				title = fmt.Sprintf("%s: %s", spec.Stage, spec.Check)
			}
			at := slices.IndexFunc(grids, func(grid Grid) bool { return grid.Title == title })
			if at < 0 {
				at, grids = len(grids), append(grids, Grid{Title: title, cells: map[[2]End]Cell{}})
			}
			grids[at].add(spec, systems)
		}
	}
	for i := range grids {
		grids[i].arrange()
	}
	return grids
}

func (g *Grid) add(spec result.Spec, systems map[string]result.OS) {
	end := func(label, node string) End {
		if os, isNode := systems[node]; isNode {
			return End{label, node, os}
		}
		return End{Label: label}
	}
	g.Specs = append(g.Specs, spec)
	for _, path := range spec.Paths {
		key := [2]End{end(source(path), cmp.Or(path.Via, path.From)), end(path.To, path.To)}
		g.cells[key] = append(g.cells[key], &Probe{spec.Name, path})
	}
}

func (g *Grid) arrange() {
	g.probed = make([][2]End, 0, len(g.cells))
	for key, cell := range g.cells {
		g.probed = append(g.probed, key)
		slices.SortStableFunc(cell, func(a, b *Probe) int { return cmp.Compare(MarkOf(b.Path), MarkOf(a.Path)) })
	}
	var rows, columns map[End]int
	g.Sources, rows = endsOf(g.probed, 0)
	g.Targets, columns = endsOf(g.probed, 1)
	// Sorting numbers spares hashing two ends for each comparison.
	positions := make([]int, len(g.probed))
	for i, key := range g.probed {
		positions[i] = rows[key[0]]*len(columns) + columns[key[1]]
	}
	slices.Sort(positions)
	for i, position := range positions {
		g.probed[i] = [2]End{g.Sources[position/len(columns)], g.Targets[position%len(columns)]}
	}
}

// endsOf returns the ends on one side of the pairs, in order, and the index of each.
func endsOf(pairs [][2]End, side int) ([]End, map[End]int) {
	index := map[End]int{}
	for _, pair := range pairs {
		index[pair[side]] = 0
	}
	ends := slices.SortedFunc(maps.Keys(index), compareEnds)
	for i, end := range ends {
		index[end] = i
	}
	return ends, index
}

// compareEnds groups by system, and puts node-2 before node-10 and single nodes before a folded rest.
func compareEnds(a, b End) int {
	stem := func(e End) string { return strings.TrimRight(e.Label, "0123456789") }
	return cmp.Or(
		cmp.Compare(a.OS, b.OS),
		cmp.Compare(min(len(b.Node), 1), min(len(a.Node), 1)),
		cmp.Compare(stem(a), stem(b)),
		cmp.Compare(len(a.Label), len(b.Label)),
		cmp.Compare(a.Label, b.Label),
	)
}

// At returns the cell between two ends. It is empty if that pair was not probed.
func (g Grid) At(source, target End) Cell { return g.cells[[2]End{source, target}] }

// All returns every path of the grid, row by row.
func (g Grid) All() Cell {
	var all Cell
	for _, key := range g.probed {
		all = append(all, g.cells[key]...)
	}
	return all
}

// PerNode tells whether the check looks at single nodes, and so has nothing off the diagonal.
func (g Grid) PerNode() bool {
	for key := range g.cells {
		if key[0] != key[1] {
			return false
		}
	}
	return true
}

// InOneColumn moves the diagonal of a PerNode grid into a single column.
func (g Grid) InOneColumn() Grid {
	column := Grid{Title: g.Title, Specs: g.Specs, cells: map[[2]End]Cell{}}
	for key, cell := range g.cells {
		column.cells[[2]End{key[0], {Label: "result"}}] = cell
	}
	column.arrange()
	return column
}

// Marked picks the paths that have one of the marks.
func (c Cell) Marked(marks ...Mark) Cell {
	return slices.DeleteFunc(slices.Clone(c), func(p *Probe) bool { return !slices.Contains(marks, MarkOf(p.Path)) })
}

// Mark is the worst mark in a cell that is not empty.
func (c Cell) Mark() Mark { return MarkOf(c[0].Path) }

// Summary reads "ok" or "timeout", or "timeout 3/40" if other paths of the cell did better.
func (c Cell) Summary() string {
	if len(c) == 0 {
		return ""
	}
	word := string(c[0].Outcome)
	if c.Mark() == MarkLate {
		word = "late"
	}
	if worst := len(c.Marked(c.Mark())); worst < len(c) {
		return fmt.Sprintf("%s %d/%d", word, worst, len(c))
	}
	return word
}

// Mark is the class of an outcome. A greater mark needs more attention.
type Mark int

// The marks.
const (
	MarkSkipped Mark = iota
	MarkOK
	MarkBlocked
	MarkLate
	MarkUnknown
	MarkBroken
)

// MarkOf classes a path.
func MarkOf(path result.Path) Mark {
	switch {
	case path.Outcome.Broken():
		return MarkBroken
	case path.Outcome == result.CouldNotProbe:
		return MarkUnknown
	case path.Outcome == result.PathBlocked:
		return MarkBlocked
	case path.Outcome == result.PathSkipped:
		return MarkSkipped
	case path.Late:
		return MarkLate
	default:
		return MarkOK
	}
}

// Route names a path's ends.
func Route(path result.Path) string {
	route := source(path)
	if route != path.To {
		route += " -> " + path.To
	}
	if path.Variant != "" {
		route += " (" + path.Variant + ")"
	}
	return route
}

func source(path result.Path) string {
	if path.Via == "" {
		return path.From
	}
	return path.From + " via " + path.Via
}
