package policy

import (
	"context"
	"testing"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestOnlyAFirewallsAnswerIsADenial(t *testing.T) {
	for outcome, want := range map[agent.Outcome]result.Outcome{
		agent.Timeout: result.OK, agent.Refused: result.OK, agent.Unreachable: result.OK, agent.Reset: result.OK,
		agent.OK: result.NotDenied, agent.BadStatus: result.NotDenied, agent.Truncated: result.NotDenied,
		agent.CouldNotProbe: result.CouldNotProbe, agent.DNSFailure: result.CouldNotProbe, agent.TooBig: result.CouldNotProbe,
	} {
		var path result.Path
		probe.Converge(t.Context(), probe.Window{Opened: time.Now()}, &path, func(context.Context) probe.Observation {
			return denied(agent.Response{Outcome: outcome})
		})
		if path.Outcome != want {
			t.Errorf("%s: got %s, want %s", outcome, path.Outcome, want)
		}
	}
}

func TestEveryAllowanceIsTriedWithAFlowThatItMustNotAdmit(t *testing.T) {
	for _, rule := range policyRules {
		admitted := map[bool]bool{}
		for _, flow := range rule.flows {
			admitted[flow.admitted] = true
		}
		if !admitted[false] || admitted[true] != (rule.allowance != nil) {
			t.Errorf("%s has the flows %+v", rule.title, rule.flows)
		}
	}
}
