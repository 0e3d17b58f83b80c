package diagnose

import (
	"cmp"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/textrules"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// relevance is how closely a finding is related to the first failure of a run.
type relevance int

const (
	unrelated relevance = iota
	mayExplainFirst
	isFirst
	explainsFirst
)

// explain ties each failure to the causes that were found for it. A failure with a known cause becomes evidence of that
// cause. One without stays a finding, with its candidates.
func explain(causes []*draft, failures []*failure) []*draft {
	findings := causes
	for i, failure := range failures {
		own := failure.draft
		if i == 0 {
			own.relevance = isFirst
		}
		var best *draft
		for _, cause := range causes {
			if cause.ID != own.ID && !failure.explainedBy(cause) {
				continue
			}
			promote(cause, failure)
			if failure.stage == failures[0].stage && own.Severity == failures[0].draft.Severity {
				cause.relevance = max(cause.relevance, failure.relevanceOf(cause))
			}
			if (cause.ID == own.ID || failure.settledBy(cause)) && (best == nil || byRank(cause, best) < 0) {
				best = cause
			}
		}
		if best == nil {
			own.Evidence = append(own.Evidence, failure.consequences...)
			findings = append(findings, own)
			continue
		}
		best.Evidence = append(best.Evidence, result.Evidence{Source: "this run", Text: own.Cause})
		// A path's detail would only repeat an error that is already quoted.
		if !best.seen && len(own.Evidence) > 0 {
			best.Evidence = append(best.Evidence, own.Evidence[0])
		}
		best.Evidence = append(best.Evidence, failure.consequences...)
	}
	return findings
}

func (f *failure) explainedBy(cause *draft) bool {
	named := slices.Contains(f.pattern.ExplainedBy, cause.ID) || slices.Contains(f.pattern.Candidates, cause.ID)
	named = named || slices.Contains(catalogue().cause(cause.ID).Breaks, f.stage)
	stage := f.stage
	if f.pattern.ID == idNoSandbox {
		stage = result.StageSandbox
	}
	switch {
	case cause.cleared || !named && (!cause.seen || !slices.Contains(cause.stages, stage)):
		return false
	case cause.direct || len(cause.Nodes) == 0 || cause.basis == fromObjects && !catalogue().cause(cause.ID).Local:
		return true
	}
	return len(f.draft.Nodes) == 0 || slices.ContainsFunc(cause.Nodes, func(node string) bool {
		_, found := slices.BinarySearch(f.draft.Nodes, node)
		return found
	})
}

// settledBy tells whether the cause leaves no need for the failure's own candidates.
func (f *failure) settledBy(cause *draft) bool {
	return cause.firm() && (cause.direct || cause.Confidence == result.Confirmed && cause.basis == fromObjects || len(f.draft.Candidates) == 0)
}

func (f *failure) relevanceOf(cause *draft) relevance {
	if cause.firm() || cause.direct || cause.ID == f.draft.ID {
		return explainsFirst
	}
	return mayExplainFirst
}

// promote raises a cause that was only a risk, now that the run has failed as it would make it.
func promote(cause *draft, f *failure) {
	if bySeverity(f.draft.Severity, cause.Severity) < 0 && (cause.basis == fromObjects || cause.ID == f.draft.ID) {
		cause.Severity = f.draft.Severity
	}
	if len(cause.Nodes) == 0 || cause.ID == f.draft.ID {
		cause.Nodes = sortedSet(slices.Concat(cause.Nodes, f.draft.Nodes))
	}
}

func rank(drafts []*draft) []result.Finding {
	slices.SortStableFunc(drafts, byRank)
	findings := make([]result.Finding, len(drafts))
	for i, f := range drafts {
		findings[i] = f.Finding
	}
	return findings
}

func byRank(a, b *draft) int {
	order := cmp.Or(bySeverity(a.Severity, b.Severity), int(b.relevance-a.relevance), a.vagueness()-b.vagueness())
	if a.relevance == unrelated {
		order = cmp.Or(order, a.firstStage()-b.firstStage())
	}
	return cmp.Or(order, trueFirst(a.direct, b.direct), byConfidence(a.Confidence, b.Confidence), trueFirst(a.seen, b.seen),
		catalogue().causeOrder(a.ID)-catalogue().causeOrder(b.ID))
}

// vagueness puts causes before guesses and unknown errors, and those before what only restates a symptom.
func (f *draft) vagueness() int {
	switch {
	case f.basis != fromPattern && catalogue().cause(f.ID).Symptom:
		return 2
	case f.Confidence == result.Possible || f.ID == textrules.Unrecognised:
		return 1
	default:
		return 0
	}
}

var stageOrder = []result.Stage{
	result.StageSetup, result.StageNodes, result.StageSandbox, result.StageImage, result.StageIIS, result.StagePod,
	result.StageClusterIP, result.StageDNS, result.StageNodePort, result.StageLoadBalancer, result.StageIngress,
}

// stageIndex puts the stages of later profiles after those of the core.
func stageIndex(stage result.Stage) int {
	if i := slices.Index(stageOrder, stage); i >= 0 {
		return i
	}
	return len(stageOrder)
}

// firstStage takes an error of unknown reach to break pods' sandboxes, as most that text rules know do.
func (f *draft) firstStage() int {
	if len(f.stages) == 0 {
		return stageIndex(result.StageSandbox)
	}
	return stageIndex(f.stages[0])
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
