package engine

import (
	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// ServicePathWorks requires the ClusterIP path between the same nodes, whether they are two or one.
func ServicePathWorks(d Direction) []Prerequisite {
	prerequisites := ProbePodsRun(d, After(ByPair, result.StageClusterIP, result.CheckTCP, d))
	if d.From == d.To && !d.SameNode {
		prerequisites = append(prerequisites, After(ByPair, result.StageClusterIP, result.CheckTCP, Within(d.To)))
	}
	return prerequisites
}

// EveryPathWorks requires, for paths in any direction, the TCP path of a stage and the probe pods at its ends.
func EveryPathWorks(stage result.Stage) []Prerequisite {
	var prerequisites []Prerequisite
	for _, os := range fixtures.Systems {
		prerequisites = append(prerequisites, ProbePodsRun(Within(os))...)
	}
	for _, d := range BetweenAndWithinNodes {
		prerequisites = append(prerequisites, After(ByPair, stage, result.CheckTCP, d))
	}
	return prerequisites
}

// WebPodServes requires the target's web pod to be serving, and the Linux nodes to reach that node.
func WebPodServes(os result.OS, more ...Prerequisite) []Prerequisite {
	prerequisites := append(more, After(ByTarget, result.StageClusterIP, result.CheckTCP, Between(result.Linux, os)))
	if os == result.Windows {
		prerequisites = append(prerequisites, After(ByTarget, result.StageIIS, result.CheckServing, On(os)))
	}
	return ProbePodsRun(On(os), prerequisites...)
}

// WebTitle is what the names of specs call those pods.
func WebTitle(os result.OS) string {
	if os == result.Windows {
		return "IIS"
	}
	return "a linux backend"
}

var WindowsExists = Key{result.StageNodes, result.CheckWindowsExists, On(result.Windows)}

// PodPathWorks requires the path between the same pods to work without loss, which would fail later stages at random.
func (proto Protocol) PodPathWorks(d Direction) []Prerequisite {
	prerequisites := ProbePodsRun(d, After(ByPair, result.StagePod, proto.Check, d))
	if !d.SameNode {
		prerequisites = append(prerequisites, Prerequisite{Key: Key{result.StagePod, result.CheckLoss, d}, Link: ByPair, Lenient: true})
	}
	return prerequisites
}

// ProbePodsRun requires the probe pods at both ends of a path.
func ProbePodsRun(d Direction, more ...Prerequisite) []Prerequisite {
	var prerequisites []Prerequisite
	if d.From != Outside && d.From != "" {
		prerequisites = append(prerequisites, After(BySource, result.StageSandbox, result.CheckUniqueAddress, On(d.From)))
	}
	if d.To != "" {
		prerequisites = append(prerequisites, After(ByTarget, result.StageSandbox, result.CheckUniqueAddress, On(d.To)))
	}
	return append(prerequisites, more...)
}

// NamesResolve requires a path's source to resolve the full names of Services.
func NamesResolve(d Direction) Prerequisite {
	return After(BySource, result.StageDNS, result.CheckFullName, d)
}

// EveryBackendWorks requires a path's source to reach every backend of a system.
func EveryBackendWorks(from, to result.OS) Prerequisite {
	return After(BySource, result.StageClusterIP, result.CheckEveryBackend, Between(from, to))
}
