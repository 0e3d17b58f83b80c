package engine

import (
	"context"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// ReachService reaches the target's backend through its ClusterIP.
func (proto Protocol) ReachService(ctx context.Context, p *Path) {
	p.Reach(ctx, p.T.Waits.Service, Request(proto.Kind, p.T.ClusterIP(p.Target.Service()), proto.ServicePort), p.Target.Pod(fixtures.Backend))
}

// Protocol is a way to ask a backend for its name.
type Protocol struct {
	Title                string
	Check                result.Check
	Kind                 agent.Kind
	PodPort, ServicePort int
}

var (
	TCP = Protocol{"TCP", result.CheckTCP, agent.KindHTTP, agent.HTTPPort, fixtures.TCPPort}
	UDP = Protocol{"UDP", result.CheckUDP, agent.KindUDP, agent.UDPPort, fixtures.UDPPort}
)
