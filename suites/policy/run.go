package policy

import (
	"context"
	"fmt"
	"slices"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// policyRun is one run of a policyRule on the guarded pods of one role and system.
type policyRun struct {
	*T
	policyRule
	guarded fixtures.Role
	os      result.OS
	peers   *fixtures.Set
	applied []string
}

// run counts a denial only between two moments at which the same path worked.
func (t *policyRun) run(ctx context.Context) {
	if t.needsOtherNamespace() {
		var err error
		if t.peers, err = t.ExtraNamespace(ctx, fixtures.ForPeers); err != nil {
			t.Error(err)
			return
		}
	}
	t.Follow(ctx, t.routes(), func(s *Steps) {
		s.Step(ctx, "", func(p *Path) { t.startEnds(ctx, p) })
		t.expect(ctx, s, "before any policy", true)
		name := fmt.Sprint(t.Spec.Check, "-", t.os, t.NameSuffix())
		s.Change(func() error { return t.apply(ctx, t.Policy(name+"-isolate", t.guarded, t.os)) })
		t.expect(ctx, s, "under a policy that denies all", false)
		if t.allowance != nil {
			s.Change(func() error { return t.apply(ctx, t.Policy(name, t.guarded, t.os, t.allowance(t.T))) })
			// What should stay denied is tried only once the allowance is seen to be in force.
			admitted := func(p *Path) bool { return t.flowOf(p).admitted }
			t.expect(ctx, s.Only(admitted), "under a policy that allows it", true)
			t.expect(ctx, s.Only(func(p *Path) bool { return !admitted(p) }), "under a policy that allows only others", false)
		}
		// Other specs use the same pods, so the policies go even if a change has failed.
		s.Followed.NoError(t.deletePolicies(ctx))
		t.expect(ctx, s, "after the policies were deleted", true)
	})
}

func (t *policyRun) routes() []Route {
	var routes []Route
	for _, node := range t.OnePerBuild(t.os, nil) {
		for _, peer := range t.PeerNodes() {
			for _, flow := range t.flows {
				switch {
				case t.guarded == fixtures.GuardedOut:
					routes = append(routes, Route{Source: node, Target: peer, Variant: flow.name, Prober: t.guarded})
				case flow.peer == fixtures.Backend:
					routes = append(routes, Route{Source: peer, Target: node, Variant: flow.name, Prober: fixtures.Client})
				default:
					routes = append(routes, Route{Source: peer, Target: node, Variant: flow.name, Prober: flow.peer})
				}
			}
		}
	}
	return routes
}

func (t *policyRun) flowOf(p *Path) flow {
	return t.flows[slices.IndexFunc(t.flows, func(f flow) bool { return f.name == p.Variant })]
}

func (t *policyRun) server(p *Path) fixtures.Role {
	if t.guarded == fixtures.GuardedIn {
		return t.guarded
	}
	return t.flowOf(p).peer
}

func (t *policyRun) namespaceOf(role fixtures.Role) *fixtures.Set {
	if role == fixtures.OtherNamespacePeer {
		return t.peers
	}
	return t.Set
}

func (t *policyRun) startEnds(ctx context.Context, p *Path) {
	if role := t.server(p); role != fixtures.Backend {
		p.InNamespace(t.namespaceOf(role), func(p *Path) { p.StartServing(ctx, p.Target.Pod(role)) })
	}
	if p.OK() {
		p.InNamespace(t.namespaceOf(p.Prober), func(p *Path) { p.StartProber(ctx, p.Prober) })
	}
}

// expect uses new connections alone, since a change of policy may reset open ones.
func (t *policyRun) expect(ctx context.Context, s *Steps, moment string, open bool) {
	t.StartDeadlineAt(time.Now())
	s.Step(ctx, moment, func(p *Path) {
		flow, namespace, server := t.flowOf(p), t.namespaceOf(t.server(p)), p.Target.Pod(t.server(p))
		judge := denied
		if open {
			judge = AnsweredBy(server)
		}
		if pod := namespace.Watch.Pod(server); pod != nil {
			p.InNamespace(t.namespaceOf(p.Prober), func(p *Path) { p.Expect(ctx, t.Waits.Service, Request(flow.kind, pod.Status.PodIP, flow.port), judge) })
		}
		if err := namespace.Lost(server); err != nil {
			p.Error(err)
		}
	})
}

// denied accepts only the ways in which a firewall turns traffic away.
func denied(response agent.Response) probe.Observation {
	switch response.Outcome {
	case agent.Timeout, agent.Refused, agent.Unreachable, agent.Reset:
		return probe.Observation{Outcome: result.OK}
	case agent.OK, agent.BadStatus, agent.Truncated:
		return probe.Observation{Outcome: result.NotDenied, Detail: "the backend still answers"}
	default:
		return probe.Observation{Outcome: result.CouldNotProbe, Detail: response.Detail}
	}
}

func (t *policyRun) apply(ctx context.Context, policy *networkingv1.NetworkPolicy) error {
	t.applied = append(t.applied, policy.Name)
	return fixtures.Create(ctx, t.Set, t.Cluster.Client.NetworkingV1().NetworkPolicies(t.Namespace()).Create, policy)
}

func (t *policyRun) deletePolicies(ctx context.Context) error {
	for _, name := range t.applied {
		err := t.APIRetry().Do(ctx, func(ctx context.Context) error {
			return t.Cluster.Client.NetworkingV1().NetworkPolicies(t.Namespace()).Delete(ctx, name, metav1.DeleteOptions{})
		})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("deleting the NetworkPolicy %s: %w", name, err)
		}
	}
	return nil
}
