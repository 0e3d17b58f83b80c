package engine

import (
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Link says which of a prerequisite's paths a path rests on.
type Link int

// The links.
const (
	// WholeSpec rests every path on the whole prerequisite.
	WholeSpec Link = iota
	// BySource rests a path on all that start at its source, and ByTarget on all that end at its target.
	BySource
	ByTarget
	// ByPair rests a path on the one between the same two nodes.
	ByPair
	// ByRelay rests a forwarded path on those that end at its relay, and ByOnwardPair on the one from there to its target.
	ByRelay
	ByOnwardPair
)

// Prerequisite is a spec that runs first, and whose failed paths block those that rest on them.
type Prerequisite struct {
	Key
	Link Link
	// Lenient blocks only on a path that was tried and broken, not on one that was blocked itself.
	Lenient bool
}

func After(link Link, stage result.Stage, check result.Check, direction Direction) Prerequisite {
	return Prerequisite{Key: Key{stage, check, direction}, Link: link}
}
