package engine

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Resolve converges on a full name having the wanted address among its answers. It asks the DNS server
// before the pod's own resolver, because that of Windows would remember a failure.
func (p *Path) Resolve(ctx context.Context, name, want string) {
	judge := AnswersWith(name, want)
	p.Converge(ctx, p.T.Waits.Service, func(ctx context.Context) probe.Observation {
		if server := p.T.Capabilities.DNSAddress; server != "" {
			direct := agent.Request{Kind: agent.KindResolve, Host: name + ".", Address: net.JoinHostPort(server, "53")}
			if seen := judge(p.Send(ctx, direct)); seen.Outcome != result.OK {
				return seen
			}
		}
		return judge(p.Send(ctx, agent.Request{Kind: agent.KindResolve, Host: name}))
	})
}

// AnswersWith wants a DNS answer that holds the address.
func AnswersWith(name, want string) Judge {
	return func(response agent.Response) probe.Observation {
		if response.Outcome == agent.OK && !slices.Contains(response.Answers, want) {
			return probe.Observation{Outcome: result.DNSFailure, Detail: fmt.Sprintf("%s resolves to %s, not to %s", name, strings.Join(response.Answers, ", "), want)}
		}
		return Observe(response)
	}
}

// ReachNewName resolves a name that has just been made, and then reaches the pod by it.
// Only the latter can be late, since the former may wait out a cached denial.
func (p *Path) ReachNewName(ctx context.Context, name, address string, port int, pod string) {
	if p.Resolve(ctx, name, address); p.OK() {
		p.Reach(ctx, p.T.Waits.Service, Request(agent.KindHTTP, name, port), pod)
	}
}
