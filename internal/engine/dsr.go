package engine

import (
	"context"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

var needDSR = NeedFeature(FeatureDSR, AssumePresent)

// skipWithoutDSR follows the declaration, or else what the Windows nodes do, or else the platform.
func (t *T) skipWithoutDSR(ctx context.Context) {
	if t.Features[FeatureDSR] {
		return
	}
	present, evidence := slices.Contains(t.Platform.Has, FeatureDSR), "the run could not observe it"
	for _, node := range t.Pool(result.Windows) {
		seen := t.askServiceOfAnotherNode(ctx, node)
		if seen.Outcome != agent.OK || seen.Client == "" {
			continue
		}
		// Without DSR, kube-proxy on Windows translates the client's address.
		if present = seen.Client == seen.Source; !present {
			evidence = "a backend saw a pod of " + node.Name + " as " + seen.Client + ", so it is off there"
			break
		}
	}
	if !present {
		t.Skip(result.SkipLacking, FeatureDSR, t.Spec.NeedsDSR+", and "+evidence+": if the cluster has it, pass --feature "+FeatureDSR+"=true")
	}
}

func (t *T) askServiceOfAnotherNode(ctx context.Context, from *fixtures.Node) agent.Response {
	prober := t.Prober(from.Pod(fixtures.Client))
	for _, to := range slices.Concat(t.Pool(result.Windows), t.Pool(result.Linux)) {
		if address := t.ClusterIP(to.Service()); prober != nil && to != from && address != "" {
			request := Request(agent.KindHTTP, address, fixtures.TCPPort)
			request.Timeout = t.Waits.Probe
			return prober.Probe(ctx, request)
		}
	}
	return agent.Response{Outcome: agent.CouldNotProbe}
}
