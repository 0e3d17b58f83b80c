package engine

import (
	"fmt"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// blocker holds the reasons for which one prerequisite blocks paths, by the ends of those paths.
type blocker struct {
	link    Link
	whole   string
	reasons map[[2]string]string
}

func (env *Env) noteNodesWithoutPods(paths []result.Path) {
	if !slices.ContainsFunc(paths, func(path result.Path) bool { return path.Outcome == result.OK }) {
		return
	}
	for _, path := range paths {
		if path.Outcome != result.OK {
			env.withoutPods.Store(path.To, true)
		}
	}
}

func (env *Env) newBlocker(prerequisite Prerequisite, outcome result.Spec) blocker {
	g := blocker{link: prerequisite.Link, reasons: map[[2]string]string{}}
	reason := fmt.Sprintf("blocked by %q", outcome.Name)
	if outcome.State == result.Blocked && prerequisite.Lenient {
		return g
	}
	if ended := outcome.State == result.Failed || outcome.State == result.Blocked; ended && (g.link == WholeSpec || len(outcome.Paths) == 0) {
		g.whole = reason
		if outcome.State == result.Blocked {
			g.whole = outcome.Message
		}
		return g
	}
	for _, path := range outcome.Paths {
		ends := [2]string{path.From, path.To}
		switch g.link {
		case BySource:
			if _, lacksPods := env.withoutPods.Load(path.To); lacksPods && path.From != path.To {
				// That the target had no pod to reach says nothing of the source.
				continue
			}
			ends[1] = ""
		case ByTarget, ByRelay:
			ends[0] = ""
		}
		switch {
		case path.Outcome.Broken(), path.Outcome == result.CouldNotProbe:
			g.reasons[ends] = reason
		case path.Outcome == result.PathBlocked && !prerequisite.Lenient && g.reasons[ends] == "":
			// The first broken stage is the one worth naming.
			g.reasons[ends] = path.Detail
		}
	}
	return g
}

// blocks returns why the path cannot be tried, or "".
func (g blocker) blocks(path result.Path) string {
	if g.whole != "" || g.link == WholeSpec {
		return g.whole
	}
	return g.reasons[[][2]string{
		BySource:     {path.From, ""},
		ByTarget:     {"", path.To},
		ByPair:       {path.From, path.To},
		ByRelay:      {"", path.Via},
		ByOnwardPair: {path.Via, path.To},
	}[g.link]]
}
