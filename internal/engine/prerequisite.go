package engine

import (
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Link says which of a prerequisite's paths must work for a path to be tried.
type Link int

// The links.
const (
	// WholeSpec requires the whole prerequisite to pass.
	WholeSpec Link = iota
	// BySource requires all paths that start at the same source, and ByTarget all that end at its target.
	BySource
	ByTarget
	// ByPair requires the path between the same two nodes.
	ByPair
	// ByRelay requires the paths that end at a forwarded path's relay, and ByOnwardPair the one from there to its target.
	ByRelay
	ByOnwardPair
)

// Prerequisite is a spec that runs first, and whose failed paths block those that require them.
type Prerequisite struct {
	Key
	Link Link
	// Lenient blocks only on a path that was tried and broken, not on one that was blocked itself.
	Lenient bool
}

// After makes a prerequisite.
func After(link Link, stage result.Stage, check result.Check, direction Direction) Prerequisite {
	return Prerequisite{Key: Key{stage, check, direction}, Link: link}
}
