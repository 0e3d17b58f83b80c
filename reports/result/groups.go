package result

import (
	"cmp"
	"slices"
)

// NodeGroup is the target nodes, or the peers, of one system and Windows build.
type NodeGroup struct {
	Target bool `json:"target"`
	OS     OS   `json:"os"`
	// Build is empty for Linux.
	Build string   `json:"build,omitempty"`
	Nodes []string `json:"nodes"`
	// Paths counts those that were probed from, to or through the nodes. A path that involves a target counts for
	// no peer, so the peers' figures are the control.
	Paths  int `json:"paths"`
	Broken int `json:"broken"`
	// Samples is the sum over those paths.
	Samples Samples `json:"samples"`
}

// GroupByTarget sums up the paths, the targets first. It returns nil if no node is a target.
func GroupByTarget(specs []Spec, nodes []Node) []NodeGroup {
	if !slices.ContainsFunc(nodes, func(node Node) bool { return node.Target }) {
		return nil
	}
	groups, indexOf := emptyGroups(nodes)
	for _, spec := range specs {
		for _, path := range spec.Paths {
			if path.Outcome != OK && !path.Outcome.Broken() {
				continue
			}
			var involved []*NodeGroup
			for _, end := range []string{path.From, path.Via, path.To} {
				if i, isNode := indexOf[end]; isNode && !slices.Contains(involved, &groups[i]) {
					involved = append(involved, &groups[i])
				}
			}
			hasTarget := slices.ContainsFunc(involved, func(group *NodeGroup) bool { return group.Target })
			for _, group := range involved {
				if group.Target == hasTarget {
					group.add(path)
				}
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b NodeGroup) int {
		if a.Target == b.Target {
			return cmp.Or(cmp.Compare(b.OS, a.OS), cmp.Compare(a.Build, b.Build))
		}
		if a.Target {
			return -1
		}
		return 1
	})
	return groups
}

// emptyGroups also returns the index of each tested node's group.
func emptyGroups(nodes []Node) (groups []NodeGroup, indexOf map[string]int) {
	indexOf = map[string]int{}
	for _, node := range nodes {
		if node.Untested != "" {
			continue
		}
		if node.OS != Windows {
			node.Build = ""
		}
		i := slices.IndexFunc(groups, func(g NodeGroup) bool { return g.Target == node.Target && g.OS == node.OS && g.Build == node.Build })
		if i < 0 {
			i, groups = len(groups), append(groups, NodeGroup{Target: node.Target, OS: node.OS, Build: node.Build})
		}
		groups[i].Nodes, indexOf[node.Name] = append(groups[i].Nodes, node.Name), i
	}
	return groups, indexOf
}

func (g *NodeGroup) add(path Path) {
	g.Paths++
	if path.Outcome.Broken() {
		g.Broken++
	}
	if path.Samples != nil {
		g.Samples.Add(Samples{Taken: path.Samples.Taken, Failed: path.Samples.Failed})
	}
}
