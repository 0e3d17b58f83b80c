package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// judge gives a spec the state that its paths call for.
func judge(outcome *result.Spec) {
	where := func(holds func(result.Outcome) bool) []result.Path {
		return slices.DeleteFunc(slices.Clone(outcome.Paths), func(path result.Path) bool { return !holds(path.Outcome) })
	}
	with := func(wanted result.Outcome) []result.Path {
		return where(func(outcome result.Outcome) bool { return outcome == wanted })
	}
	if broken := where(result.Outcome.Broken); len(broken) > 0 {
		outcome.State, outcome.Message = result.Failed, describe(broken)
	} else if unprobed := with(result.CouldNotProbe); len(unprobed) > 0 {
		outcome.State, outcome.Message, outcome.HarnessError = result.Failed, describe(unprobed), true
	} else if len(with(result.OK)) > 0 {
		outcome.State = result.Passed
	} else if blocked := with(result.PathBlocked); len(blocked) > 0 {
		outcome.State, outcome.Message = result.Blocked, blocked[0].Detail
	} else if len(outcome.Paths) > 0 {
		outcome.State, outcome.SkipKind, outcome.Message = result.Skipped, result.SkipWindowsLimit, outcome.Paths[0].Detail
	} else {
		outcome.State, outcome.SkipKind, outcome.Lacks = result.Skipped, result.SkipLacking, lacksNodes
		outcome.Message = "the cluster has too few nodes of that system for this spec"
	}
}

func describe(paths []result.Path) string {
	const shown = 8
	var lines []string
	for _, path := range paths[:min(len(paths), shown)] {
		if path.Outcome == result.NotReady {
			lines = append(lines, Ends(path)+": "+path.Detail)
		} else {
			lines = append(lines, fmt.Sprintf("%s: %s: %s", Ends(path), path.Outcome, path.Detail))
		}
	}
	if len(paths) > shown {
		lines = append(lines, fmt.Sprintf("and %d more paths", len(paths)-shown))
	}
	return strings.Join(lines, "\n")
}

// Ends names a path by its nodes and its variant.
func Ends(path result.Path) string {
	text := path.From
	if path.Via != "" {
		text += " -> " + path.Via
	}
	if path.To != path.From {
		text += " -> " + path.To
	}
	if path.Variant != "" {
		text += " (" + path.Variant + ")"
	}
	return text
}
