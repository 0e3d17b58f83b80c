package result

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestMergeRoundsKeepsTheFailingRoundAndCountsRates(t *testing.T) {
	g := NewWithT(t)
	round := func(state State, message string, toB Outcome) []Spec {
		return []Spec{{Name: "tcp", State: state, Message: message, Paths: []Path{
			{From: Outside, To: "a", Outcome: OK},
			{From: "a", To: "b", Outcome: toB},
		}}}
	}
	rounds := [][]Spec{
		round(Passed, "", OK),
		round(Failed, "first", Timeout),
		round(Failed, "second", Refused),
		round(Passed, "", OK),
		{{Name: "tcp", State: Blocked, Paths: []Path{{From: "a", To: "b", Outcome: PathBlocked}}}},
	}

	merged := MergeRounds(rounds, []Node{{Name: "a"}, {Name: "b"}, {Name: "idle"}})

	want := round(Failed, "first", Timeout)
	want[0].Rounds = &Rounds{Rate: Rate{4, 2, 50}, Shown: 2, Nodes: []NodeRate{{"b", Rate{4, 2, 50}}, {"a", Rate{8, 2, 25}}}}
	g.Expect(merged).To(BeComparableTo(want))
	g.Expect(rounds[1][0].Rounds).To(BeNil(), "the input was changed")
}

func TestMergeRoundsPrefersARealFailureAndIgnoresAnInterruptedRound(t *testing.T) {
	interrupted := Spec{State: Skipped, SkipKind: SkipInterrupted}
	for name, test := range map[string]struct {
		rounds []Spec
		want   Verdict
	}{
		"failure after harness trouble": {[]Spec{{State: Failed, HarnessError: true}, {State: Failed}}, VerdictFail},
		"harness trouble after a pass":  {[]Spec{{State: Passed}, {State: Failed, HarnessError: true}}, VerdictError},
		"lack before an interrupt":      {[]Spec{{State: Skipped, SkipKind: SkipLacking}, interrupted}, VerdictPartial},
	} {
		merged := MergeRounds([][]Spec{test.rounds[:1], test.rounds[1:]}, nil)
		NewWithT(t).Expect(VerdictOf(merged)).To(Equal(test.want), name)
	}
}
