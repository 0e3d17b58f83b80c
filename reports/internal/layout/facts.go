package layout

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Fact is one thing about what was tested.
type Fact struct{ Name, Value string }

// Facts describes the environment of a run. Every report gives the same names in the same order; unknown values are empty.
func Facts(report *result.Report) []Fact {
	run, facts := report.Run, clusterFacts(report.Cluster)
	if report.ClusterAfter != nil {
		for i, after := range clusterFacts(*report.ClusterAfter) {
			if after != facts[i] {
				facts[i].Value += "; after the disruption " + cmp.Or(after.Value, "none")
			}
		}
	}
	return append(facts,
		Fact{"Provider", run.Provider}, Fact{"Profile", run.Profile},
		Fact{"Target nodes", run.TargetNodes}, Fact{"Focus", run.Focus}, Fact{"Skip", run.Skip}, Fact{"Label filter", run.LabelFilter},
		Fact{"Harness", run.HarnessVersion},
	)
}

func clusterFacts(cluster result.Cluster) []Fact {
	facts := []Fact{
		{"Kubernetes", cluster.KubernetesVersion},
		{"CNI", strings.TrimSpace(cluster.CNI.Name + " " + cluster.CNI.Version)},
		{"CNI mode", cluster.CNI.Mode},
		{"kube-proxy mode", cluster.KubeProxyMode},
	}
	for _, system := range []struct {
		name string
		os   result.OS
	}{{"Linux", result.Linux}, {"Windows", result.Windows}} {
		nodes := Tested(cluster, system.os)
		count := strconv.Itoa(len(nodes))
		if all := len(cluster.NodesOf(system.os)); all > len(nodes) {
			count += " of " + strconv.Itoa(all)
		}
		if (result.Cluster{Nodes: cluster.NodesOf(system.os)}).HasStandIns() {
			count += " (stand-ins)"
		}
		facts = append(facts,
			Fact{system.name + " nodes", count},
			Fact{system.name + " image", distinct(nodes, func(n result.Node) string { return n.OSImage })},
			Fact{system.name + " build", distinct(nodes, func(n result.Node) string { return n.Build })},
			Fact{system.name + " kubelet", distinct(nodes, func(n result.Node) string { return n.Kubelet })},
			Fact{system.name + " runtime", distinct(nodes, func(n result.Node) string { return n.Runtime })},
		)
	}
	return facts
}

// Tested returns the nodes of one system that the run tested.
func Tested(cluster result.Cluster, os result.OS) []result.Node {
	return slices.DeleteFunc(cluster.NodesOf(os), func(node result.Node) bool { return node.Untested != "" })
}

func distinct(nodes []result.Node, field func(result.Node) string) string {
	var values []string
	for _, node := range nodes {
		if value := field(node); value != "" {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return strings.Join(slices.Compact(values), ", ")
}
