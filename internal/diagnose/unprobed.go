package diagnose

import (
	"cmp"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// reportUnprobed says why a spec could not be carried out. refusedObjects has done so for one that met a refusal.
func (d *diagnosis) reportUnprobed(spec *result.Spec) {
	if len(spec.Refusals) > 0 {
		return
	}
	var others []result.Path
	lostNode := false
	for _, path := range spec.Paths {
		if path.LostNode != "" {
			d.report("node-lost-during-run").on(path.LostNode).quote(spec.Name, "%s", path.Detail)
			lostNode = true
		} else if path.Outcome == result.CouldNotProbe {
			others = append(others, path)
		}
	}
	if lostNode && len(others) == 0 {
		return
	}
	found, detail := d.report("could-not-probe"), spec.Message
	for _, path := range others {
		found.on(d.nodeName(path.From))
		detail = cmp.Or(path.Detail, detail)
	}
	found.quote(spec.Name, "%s", detail)
	switch {
	case len(sortedSet(found.Nodes)) > 0:
	case spec.Check == result.CheckDuring:
		found.fixWith("Check the command of --during, whose output is above. It runs with a kubeconfig that holds only the tested context.")
	case slices.ContainsFunc(spec.Paths, func(path result.Path) bool { return path.From == result.Outside }):
		found.fixWith("Check that the outside host may reach these addresses, or name another with --outside.")
	}
}
