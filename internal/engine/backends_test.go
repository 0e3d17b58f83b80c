package engine

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// balancer picks among the pods at random. The pod "" is dead.
func balancer(seed uint64, pods ...string) connection {
	random := rand.New(rand.NewPCG(seed, 0))
	return func() agent.Response {
		if pod := pods[random.IntN(len(pods))]; pod != "" {
			return agent.Response{Outcome: agent.OK, Identity: pod}
		}
		return agent.Response{Outcome: agent.Timeout}
	}
}

func TestNoBalancerConvergesOrFailsByLuck(t *testing.T) {
	for name, test := range map[string]struct {
		judge        func(connection, []string) probe.Observation
		wanted, real []string
		sound        bool
	}{
		"all three":        {ReachesEach, []string{"a", "b", "c"}, []string{"a", "b", "c"}, true},
		"only the local":   {ReachesEach, []string{"a"}, []string{"a"}, true},
		"one is missing":   {ReachesEach, []string{"a", "b", "c"}, []string{"a", "b"}, false},
		"one is stale":     {ReachesEach, []string{"a", "b"}, []string{"a", "b", "old"}, false},
		"one is dead":      {ReachesEach, []string{"a", "b"}, []string{"a", "b", ""}, false},
		"affinity":         {ReachesOne, []string{"a", "b"}, []string{"b"}, true},
		"no affinity":      {ReachesOne, []string{"a", "b"}, []string{"a", "b"}, false},
		"kept to stranger": {ReachesOne, []string{"a", "b"}, []string{"other"}, false},
	} {
		for seed := range uint64(1000) {
			next, converged := balancer(seed, test.real...), true
			for range probe.Streak {
				converged = converged && test.judge(next, test.wanted).Outcome == result.OK
			}
			NewWithT(t).Expect(converged).To(Equal(test.sound), "%s, with the seed %d: converged is %t", name, seed, converged)
		}
	}
}

func TestJudgesOfOneResponse(t *testing.T) {
	answer := agent.Response{Outcome: agent.OK, Identity: "a", Port: "8080", Client: "10.0.0.1", Source: "10.0.0.9", Status: 200}
	kept := answer
	kept.Client = kept.Source
	never := func(string) bool { return false }
	for name, test := range map[string]struct {
		judge    Judge
		response agent.Response
		want     result.Outcome
	}{
		"silence is a denial":        {NotAnsweredBy("a"), agent.Response{Outcome: agent.Timeout}, result.OK},
		"blindness is no denial":     {NotAnsweredBy("a"), agent.Response{Outcome: agent.CouldNotProbe}, result.CouldNotProbe},
		"an answer is no denial":     {NotAnsweredBy("a"), answer, result.WrongBackend},
		"the right port":             {AnsweredOn("a", 8080), answer, result.OK},
		"the wrong port":             {AnsweredOn("a", 8082), answer, result.WrongBackend},
		"a kept address":             {SawTheClient("a", never), kept, result.OK},
		"a masqueraded address":      {SawTheClient("a", never), answer, result.BadStatus},
		"healthy with no backend":    {AnswersStatus(503), answer, result.BadStatus},
		"unhealthy with no backend":  {AnswersStatus(503), agent.Response{Outcome: agent.BadStatus, Status: 503}, result.OK},
		"a closed health check port": {AnswersStatus(503), agent.Response{Outcome: agent.Refused}, result.Refused},
		"a truncated DNS answer":     {AnswersAmong([]string{"x", "y"}, 2), agent.Response{Outcome: agent.OK, Answers: []string{"x", "x"}}, result.DNSFailure},
	} {
		got := test.judge(test.response)
		NewWithT(t).Expect(got.Outcome).To(Equal(test.want), name)
	}
}

func TestLostRequestsAreCounted(t *testing.T) {
	g := NewWithT(t)
	for _, test := range []struct {
		ok, lost, blind int
		want            result.Outcome
		warning         string
	}{
		{100, 0, 0, result.OK, ""},
		{95, 5, 0, result.OK, "5 of 100 requests were lost"},
		{94, 6, 0, result.Lossy, ""},
		{95, 0, 5, result.OK, ""},
		{94, 0, 6, result.CouldNotProbe, ""},
		{10, 0, 0, result.CouldNotProbe, ""},
	} {
		var seen []probe.Observation
		for outcome, count := range map[result.Outcome]int{result.OK: test.ok, result.Reset: test.lost, result.CouldNotProbe: test.blind} {
			for range count {
				seen = append(seen, probe.Observation{Outcome: outcome})
			}
		}
		p := new(T).Begin([]Route{{}})[0]
		p.concludeLost(seen)
		warnings := strings.Join(p.T.Outcome.Warnings, "")
		g.Expect(p.Result.Outcome).To(Equal(test.want), "%+v", test)
		g.Expect(warnings).To(ContainSubstring(test.warning), "%+v", test)
		g.Expect(warnings == "").To(Equal((test.warning == "")), "%+v", test)
		metrics := p.T.Outcome.Metrics
		g.Expect(test.want != result.CouldNotProbe && metrics[0].Value != float64(test.lost)).To(BeFalse(), "%+v: got %+v", test, metrics)
	}
}
