package diagnose

import (
	"fmt"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// intermittent tells whether a broken path works at other times.
func (p probe) intermittent() bool {
	switch {
	case p.spec.Check == result.CheckLarge:
		// An MTU that is too large stops every transfer.
		return p.Outcome.Broken() && p.FirstSuccessSeconds != nil
	case p.Samples == nil && p.spec.Stage != result.StagePod:
		// The requests that a rolling update loses have patterns of their own.
		return false
	default:
		return p.Outcome == result.Lossy && (p.LossPercent == nil || *p.LossPercent < 100)
	}
}

func (p probe) intermittentPattern() string {
	switch {
	case p.spec.Check == result.CheckLoss, p.spec.Check == result.CheckLarge:
		return "packet-loss"
	case p.spec.Stage == result.StageDNS:
		return "intermittent-dns-failures"
	default:
		return "intermittent-connection-failures"
	}
}

// throughAnyNode is true where a failed sample does not tell which node or backend it was sent to.
func (p probe) throughAnyNode() bool {
	return p.spec.Stage == result.StageLoadBalancer || p.spec.Stage == result.StageIngress
}

// sampledTraffic names the traffic of each stage that samples its paths.
var sampledTraffic = map[result.Stage]string{
	result.StagePod: "between pods", result.StageClusterIP: "to ClusterIPs", result.StageDNS: "to the DNS server",
	result.StageNodePort: "to NodePorts", result.StageLoadBalancer: "to the load balancer", result.StageIngress: "to the ingress",
}

// rate is a sentence on how often an intermittent failure happens, with a space before it, or "".
func (f *failure) rate() string {
	var sum result.Samples
	for _, p := range f.broken {
		if p.intermittent() && p.Samples != nil {
			sum.Add(*p.Samples)
		}
	}
	if sum.Taken == 0 {
		return ""
	}
	return fmt.Sprintf(" There, %.0f%% of the samples sent %s failed.", sum.FailurePercent(), sampledTraffic[f.stage])
}
