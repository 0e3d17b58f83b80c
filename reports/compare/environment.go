package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Environment lists what differs between the clusters of two runs, and between the ways in which they were run.
func Environment(before, after *result.Report) []result.Difference {
	differences := append([]result.Difference{}, differing("", layout.Facts(before), layout.Facts(after))...)
	differences = append(differences, changedNodes(before.Cluster.Nodes, after.Cluster.Nodes)...)
	return append(differences, changedComponents(before.Cluster, after.Cluster)...)
}

// differing matches facts by their names, which follow the prefix.
func differing(prefix string, before, after []layout.Fact) (differences []result.Difference) {
	unmatched := map[string]string{}
	for _, fact := range before {
		unmatched[fact.Name] = fact.Value
	}
	for _, fact := range after {
		if old := unmatched[fact.Name]; old != fact.Value {
			differences = append(differences, result.Difference{Name: prefix + fact.Name, Old: linesNotIn(old, fact.Value), New: linesNotIn(fact.Value, old)})
		}
		delete(unmatched, fact.Name)
	}
	for _, fact := range before {
		if unmatched[fact.Name] != "" {
			differences = append(differences, result.Difference{Name: prefix + fact.Name, Old: fact.Value})
		}
	}
	return differences
}

// linesNotIn shortens a script or a file to the lines that differ.
func linesNotIn(text, other string) string {
	others := strings.Split(other, "\n")
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return slices.Contains(others, line) }), "\n")
}

// changedNodes covers the nodes that kept their names, such as those that were patched in place.
func changedNodes(before, after []result.Node) []result.Difference {
	facts := func(node result.Node) []layout.Fact {
		return []layout.Fact{{Name: "build", Value: node.Build}, {Name: "kubelet", Value: node.Kubelet}, {Name: "runtime", Value: node.Runtime}}
	}
	old := map[string]result.Node{}
	for _, node := range before {
		old[node.Name] = node
	}
	var differences []result.Difference
	nodesOf := map[result.Difference][]string{}
	for _, node := range after {
		if earlier, kept := old[node.Name]; kept {
			for _, d := range differing("", facts(earlier), facts(node)) {
				if nodesOf[d] = append(nodesOf[d], node.Name); len(nodesOf[d]) == 1 {
					differences = append(differences, d)
				}
			}
		}
	}
	for i, d := range differences {
		differences[i].Name += " of " + layout.List(nodesOf[d])
	}
	return differences
}

func changedComponents(before, after result.Cluster) (differences []result.Difference) {
	// Earlier releases recorded none, and neither does a run that never reached its cluster.
	if len(before.Components) == 0 || len(after.Components) == 0 {
		return nil
	}
	unmatched := map[string]result.Component{}
	for _, component := range before.Components {
		unmatched[component.Title()] = component
	}
	for _, component := range after.Components {
		if old, existed := unmatched[component.Title()]; existed {
			differences = append(differences, differing(component.Title()+": ", componentFacts(old), componentFacts(component))...)
		} else if !slices.Contains(before.UnreadKinds, component.Kind) {
			differences = append(differences, result.Difference{Name: component.Title(), New: cmp.Or(layout.Images(component), "present")})
		}
		delete(unmatched, component.Title())
	}
	for _, component := range before.Components {
		if _, gone := unmatched[component.Title()]; gone && !slices.Contains(after.UnreadKinds, component.Kind) {
			differences = append(differences, result.Difference{Name: component.Title(), Old: cmp.Or(layout.Images(component), "present")})
		}
	}
	return differences
}

func componentFacts(component result.Component) (facts []layout.Fact) {
	addSettings := func(prefix string, settings []result.Setting, suffix string) {
		for _, setting := range settings {
			facts = append(facts, layout.Fact{Name: prefix + setting.Name + suffix, Value: cmp.Or(setting.Value, `""`)})
		}
	}
	if component.Replicas != nil {
		facts = append(facts, layout.Fact{Name: "replicas", Value: fmt.Sprint(*component.Replicas)})
	}
	for _, container := range component.Containers {
		of := " of " + container.Name
		facts = append(facts, layout.Fact{Name: "image" + of, Value: container.Image}, layout.Fact{Name: "command" + of, Value: container.Command})
		addSettings("flag ", container.Flags, of)
		addSettings("variable ", container.Env, of)
	}
	addSettings("", component.Settings, "")
	return facts
}
