package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/causes"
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
// cause. One without stays a finding.
func explain(known []*draft, failures []*failure) []*draft {
	findings := slices.Clone(known)
	for i, failure := range failures {
		own, best := failure.draft, failure.bestCause(known)
		if i == 0 {
			own.relevance = isFirst
		}
		var symptoms []*draft
		for _, cause := range known {
			if !failure.explainedBy(cause) {
				continue
			}
			promote(cause, failure)
			if failure.stage == failures[0].stage && own.Severity == failures[0].draft.Severity {
				cause.relevance = max(cause.relevance, failure.relevanceOf(cause))
			}
			if cause != best && causes.Get(cause.ID).Symptom {
				symptoms = append(symptoms, cause)
			}
		}
		if best == nil {
			best, findings = own, append(findings, own)
		} else {
			best.quote("this run", "%s", failure.statement())
			// A path's detail would only repeat an error that is already quoted.
			if !best.seen && len(own.Evidence) > 0 {
				best.Evidence = append(best.Evidence, own.Evidence[0])
			}
			findings = foldSymptoms(findings, symptoms, best)
		}
		if len(failure.consequences) > 0 {
			best.quote("also failing, as follows from it", "%s", strings.Join(sortedSet(failure.consequences), ", "))
		}
	}
	return findings
}

// foldSymptoms makes evidence of the findings that only restate what a cause does to its nodes.
func foldSymptoms(findings, symptoms []*draft, cause *draft) []*draft {
	return slices.DeleteFunc(findings, func(f *draft) bool {
		folds := slices.Contains(symptoms, f) && !causes.Get(cause.ID).Symptom && (len(f.Nodes) > 0 || f.ID == IDNoWindowsNode) &&
			!slices.ContainsFunc(f.Nodes, func(node string) bool { return !slices.Contains(cause.Nodes, node) })
		if folds && len(f.Evidence) > 0 {
			cause.quote("its symptom "+f.ID+", in "+f.Evidence[0].Source, "%s", f.Evidence[0].Text)
		}
		return folds
	})
}

// bestCause returns the finding that leaves nothing to say of the failure, or nil.
func (f *failure) bestCause(known []*draft) (best *draft) {
	for _, cause := range known {
		if f.explainedBy(cause) && (f.isCalled(cause.ID) || f.settledBy(cause)) && (best == nil || byWeight(cause, best) < 0) {
			best = cause
		}
	}
	return best
}

func (f *failure) isCalled(id string) bool { return id == f.draft.ID || id == f.pattern.ID }

func (f *failure) explainedBy(cause *draft) bool {
	named := slices.Contains(f.pattern.ExplainedBy, cause.ID) || slices.Contains(f.pattern.Candidates, cause.ID)
	named = named || slices.Contains(causes.Get(cause.ID).Breaks, f.stage)
	stage := f.stage
	if f.pattern.ID == idNoSandbox {
		stage = result.StageSandbox
	}
	entry := causes.Get(cause.ID)
	switch {
	case f.isCalled(cause.ID):
		return true
	case cause.cleared || !named && (!cause.seen || !slices.Contains(cause.stages, stage)):
		return false
	case len(f.draft.Nodes) == 0:
		return true
	case entry.Needs(traitWindows) && cause.basis == fromObjects && f.system == result.Linux:
		return false
	case len(cause.Nodes) == 0 || cause.basis == fromObjects && (cause.direct || !entry.Local):
		return true
	}
	return slices.ContainsFunc(cause.Nodes, f.blames)
}

// settledBy tells whether the cause leaves no need for the failure's own candidates.
func (f *failure) settledBy(cause *draft) bool {
	switch {
	case !cause.firm():
		return false
	case cause.direct:
		return true
	case f.conclusion.confidence == result.Confirmed:
		return false
	default:
		// An error in the log of the node's own agent says more than any list of candidates.
		loggedThere := cause.seen && len(cause.Nodes) > 0 && f.conclusion.cause == ""
		return cause.Confidence == result.Confirmed && cause.basis == fromObjects || len(f.pattern.Candidates) == 0 || loggedThere
	}
}

func (f *failure) relevanceOf(cause *draft) relevance {
	if cause.firm() && f.conclusion.cause == "" || f.settledBy(cause) || cause.direct || f.isCalled(cause.ID) {
		return explainsFirst
	}
	return mayExplainFirst
}

// promote raises a cause that was only a risk, now that the run has failed as it would make it.
func promote(cause *draft, f *failure) {
	if bySeverity(f.draft.Severity, cause.Severity) < 0 && (cause.basis == fromObjects && (f.conclusion.cause == "" || f.settledBy(cause)) || f.isCalled(cause.ID)) {
		cause.Severity = f.draft.Severity
	}
	if len(cause.Nodes) == 0 || f.isCalled(cause.ID) {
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
		signOrder(a.ID)-signOrder(b.ID))
}

// byWeight compares two causes of one failure.
func byWeight(a, b *draft) int {
	return cmp.Or(a.vagueness()-b.vagueness(), trueFirst(a.direct, b.direct), byConfidence(a.Confidence, b.Confidence),
		trueFirst(a.seen, b.seen), signOrder(a.ID)-signOrder(b.ID))
}

// signOrder is an id's place among the causes that objects show. Other ids come after them.
func signOrder(id string) int {
	return slices.IndexFunc(causes.All(), func(c *causes.Cause) bool { return c.ID == id || c.Sign == "" })
}

// vagueness puts causes before guesses and unknown errors, and those before what only restates a symptom.
func (f *draft) vagueness() int {
	switch {
	case f.basis != fromPattern && causes.Get(f.ID).Symptom:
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
