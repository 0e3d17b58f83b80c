package compare

import (
	"fmt"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// These compare counts and shares rather than names, since a nightly cluster's nodes have new names every time.

func wasProbed(path result.Path) bool { return path.Outcome == result.OK || path.Outcome.Broken() }

func countPaths(spec result.Spec) (probed, broken int) {
	for _, path := range spec.Paths {
		if wasProbed(path) {
			probed++
		}
		if path.Outcome.Broken() {
			broken++
		}
	}
	return probed, broken
}

// higherShare says how a spec that failed in both runs fails more now, if it does.
func higherShare(before, after result.Spec) string {
	// One failed round says little about a rate, so a run without --repeat has none.
	if before.Rounds != nil && after.Rounds != nil && after.Rounds.FailurePercent > before.Rounds.FailurePercent {
		return fmt.Sprintf("failed in %d of %d rounds, and before in %d of %d", after.Rounds.Failed, after.Rounds.Tried, before.Rounds.Failed, before.Rounds.Tried)
	}
	// Two samples of one fault seldom differ by a factor of two.
	if before.Samples != nil && after.Samples != nil && before.Samples.Failed > 0 && after.Samples.FailurePercent() >= 2*before.Samples.FailurePercent() {
		return fmt.Sprintf("%.1f%% of the samples failed, and before %.1f%%", after.Samples.FailurePercent(), before.Samples.FailurePercent())
	}
	oldProbed, oldBroken := countPaths(before)
	if probed, broken := countPaths(after); broken*oldProbed > oldBroken*probed {
		return fmt.Sprintf("%d of %d paths are broken, and before %d of %d", broken, probed, oldBroken, oldProbed)
	}
	return ""
}

// lostPaths says how a spec probed less than before, if it did.
func lostPaths(before, after result.Spec) string {
	oldProbed, _ := countPaths(before)
	if probed, _ := countPaths(after); probed < oldProbed {
		return fmt.Sprintf("probed %d paths, and before %d", probed, oldProbed)
	}
	broken := map[string]bool{}
	for _, path := range before.Paths {
		broken[layout.Route(path)] = path.Outcome.Broken()
	}
	for _, path := range after.Paths {
		if broken[layout.Route(path)] && !wasProbed(path) {
			return layout.Route(path) + " was broken, and is not probed now"
		}
	}
	return ""
}

// lostNodes says of which system fewer nodes were tested than before.
func lostNodes(before, after *result.Report) string {
	var losses []string
	for _, os := range []result.OS{result.Linux, result.Windows} {
		if old, now := len(layout.Tested(before.Cluster, os)), len(layout.Tested(after.Cluster, os)); now < old {
			losses = append(losses, fmt.Sprintf("tested %d %s nodes, and before %d", now, os, old))
		}
	}
	return strings.Join(losses, "; ")
}
