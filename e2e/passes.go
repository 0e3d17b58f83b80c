package e2e

import (
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const afterDisruption = "after the disruption: "

// comparePasses sets the run's first pass against its latest, as the report does with the cluster.
func (r *round) comparePasses(disrupted, after []result.Spec) {
	if after == nil || slices.ContainsFunc(after, wasCut) {
		return
	}
	r.report.BeforeAndAfter = compare.Passes(
		&result.Report{Cluster: r.report.Cluster, Specs: slices.DeleteFunc(slices.Clone(r.firstPass), ofDisruption)},
		&result.Report{Cluster: *r.report.ClusterAfter, Specs: after},
		slices.DeleteFunc(slices.Clone(disrupted), func(spec result.Spec) bool { return !ofDisruption(spec) }),
	)
}

func ofDisruption(spec result.Spec) bool { return spec.Stage == result.StageDisruption }

// mergePasses gives each spec the worse of its results from before and after a disruption.
func mergePasses(before, after []result.Spec) []result.Spec {
	merged := slices.Clone(before)
	for _, second := range after {
		at := slices.IndexFunc(merged, func(first result.Spec) bool { return first.Name == second.Name })
		if at < 0 {
			merged = append(merged, markAfter(second))
			continue
		}
		first := &merged[at]
		// A disruption that takes away an ingress controller or a route has broken it. One that removes a node may be meant to.
		if first.State == result.Passed && second.SkipKind == result.SkipLacking && second.Lacks != "nodes" {
			second.State, second.SkipKind, second.Lacks = result.Failed, "", ""
		}
		switch {
		case severity(second) > severity(*first):
			*first = markAfter(second)
		case first.State == result.Failed && second.State == result.Passed:
			first.Warnings = append(first.Warnings, "it failed before the disruption, and passed after it")
		case second.State == result.Passed:
			first.Warnings = append(first.Warnings, markAfter(second).Warnings...)
		}
	}
	return merged
}

func markAfter(spec result.Spec) result.Spec {
	spec.AfterDisruption, spec.Warnings = true, slices.Clone(spec.Warnings)
	if spec.Message != "" {
		spec.Message = afterDisruption + spec.Message
	}
	for i := range spec.Warnings {
		spec.Warnings[i] = afterDisruption + spec.Warnings[i]
	}
	return spec
}

func severity(spec result.Spec) int {
	switch {
	case spec.State == result.Failed && !spec.HarnessError:
		return 5
	case spec.State == result.Failed:
		return 4
	case spec.State == result.Blocked:
		return 3
	case wasCut(spec):
		return 2
	case spec.SkipKind == result.SkipLacking:
		return 1
	default:
		return 0
	}
}
