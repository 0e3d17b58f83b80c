package policy

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"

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
		NewWithT(t).Expect(path.Outcome).To(Equal(want), "%+v", outcome)
	}
}

func TestEveryAllowanceIsTriedWithAFlowThatItMustNotAdmit(t *testing.T) {
	g := NewWithT(t)
	for _, rule := range policyRules {
		admitted := map[bool]bool{}
		for _, flow := range rule.flows {
			admitted[flow.admitted] = true
		}
		g.Expect(admitted[false]).To(BeTrue(), "%s has the flows %+v", rule.title, rule.flows)
		g.Expect(admitted[true]).To(Equal((rule.allowance != nil)), "%s has the flows %+v", rule.title, rule.flows)
	}
}
