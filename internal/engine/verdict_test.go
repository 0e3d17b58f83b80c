package engine

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func specWith(outcomes ...result.Outcome) result.Spec {
	var spec result.Spec
	for _, outcome := range outcomes {
		spec.Paths = append(spec.Paths, result.Path{From: "a", To: "b", Outcome: outcome})
	}
	judge(&spec)
	return spec
}

func TestPathsDecideTheStateAndTheVerdict(t *testing.T) {
	g := NewWithT(t)
	for _, test := range []struct {
		paths   []result.Outcome
		state   result.State
		verdict result.Verdict
	}{
		{[]result.Outcome{result.OK, result.PathBlocked}, result.Passed, result.VerdictPass},
		{[]result.Outcome{result.OK, result.Timeout, result.CouldNotProbe}, result.Failed, result.VerdictFail},
		{[]result.Outcome{result.OK, result.CouldNotProbe}, result.Failed, result.VerdictError},
		{[]result.Outcome{result.PathBlocked, result.PathSkipped}, result.Blocked, result.VerdictPass},
		{[]result.Outcome{result.PathSkipped}, result.Skipped, result.VerdictPass},
		{nil, result.Skipped, result.VerdictPartial},
	} {
		spec := specWith(test.paths...)
		verdict := result.VerdictOf([]result.Spec{spec})
		g.Expect(spec.State).To(Equal(test.state), "%+v", test.paths)
		g.Expect(verdict).To(Equal(test.verdict), "%+v", test.paths)
	}
}

func TestAFailedPathBlocksOnlyWhatRestsOnIt(t *testing.T) {
	earlier := result.Spec{Name: "earlier", State: result.Failed, Paths: []result.Path{
		{From: "a", To: "b", Outcome: result.Timeout},
		{From: "c", To: "d", Outcome: result.OK},
		{From: "e", To: "f", Outcome: result.PathBlocked, Detail: "the first cause"},
	}}
	const direct = `blocked by "earlier"`
	for _, test := range []struct {
		prerequisite Prerequisite
		path         result.Path
		want         string
	}{
		{Prerequisite{Link: ByPair}, result.Path{From: "a", To: "b"}, direct},
		{Prerequisite{Link: ByPair}, result.Path{From: "b", To: "a"}, ""},
		{Prerequisite{Link: ByPair}, result.Path{From: "e", To: "f"}, "the first cause"},
		{Prerequisite{Link: ByPair, Lenient: true}, result.Path{From: "e", To: "f"}, ""},
		{Prerequisite{Link: BySource}, result.Path{From: "a", To: "d"}, direct},
		{Prerequisite{Link: ByTarget}, result.Path{From: "a", To: "d"}, ""},
		{Prerequisite{Link: ByRelay}, result.Path{From: "outside", Via: "b", To: "d"}, direct},
		{Prerequisite{Link: ByOnwardPair}, result.Path{From: "outside", Via: "a", To: "b"}, direct},
		{Prerequisite{Link: WholeSpec}, result.Path{From: "c", To: "d"}, direct},
	} {
		NewWithT(t).Expect(new(Env).newBlocker(test.prerequisite, earlier).blocks(test.path)).To(Equal(test.want), "%+v", test.prerequisite)
	}
}

func TestOnlySilenceCanBeAMissingRoute(t *testing.T) {
	g := NewWithT(t)
	g.Expect(wasAnswered(specWith(result.Timeout, result.Unreachable))).To(BeFalse(), "silence was taken for an answer")
	for _, outcome := range []result.Outcome{result.OK, result.Refused, result.BadStatus} {
		g.Expect(wasAnswered(specWith(result.Timeout, outcome))).To(BeTrue(), "%s shows that there is a route", outcome)
	}
}
