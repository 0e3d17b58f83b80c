// Package policy holds the specs of NetworkPolicy.
package policy

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// needPolicyEngine is for the system of the pods that the policies select.
func needPolicyEngine(os result.OS) []Need {
	anywhere := NeedFeature(FeatureNetworkPolicy, func(env *Env) string {
		return Unless(env.Capabilities.EnforcesPolicy(corev1.Linux), "there is no sign of an engine that enforces NetworkPolicy")
	})
	return append([]Need{anywhere}, OnWindows(os, NeedFeature(cluster.FeatureWindowsPolicy, func(env *Env) string {
		return Unless(env.Features[FeatureNetworkPolicy] || env.Capabilities.EnforcesPolicy(corev1.Windows), "there is no sign of an engine that enforces NetworkPolicy on Windows")
	}))...)
}

// flow is traffic between a guarded pod and a peer, and whether the policy under test admits it.
type flow struct {
	name     string
	peer     fixtures.Role
	kind     agent.Kind
	port     int
	admitted bool
}

// policyRule is a pair of specs: all is denied, then the allowance, if any, admits some flows and no others.
type policyRule struct {
	ingress, egress result.Check
	title           string
	flows           []flow
	allowance       func(*T) fixtures.Allowance
}

var policyRules = []policyRule{{
	result.CheckIngressDeny, result.CheckEgressDeny, "is denied",
	[]flow{{"TCP", fixtures.Neighbour, agent.KindHTTP, agent.HTTPPort, false}, {"UDP", fixtures.Neighbour, agent.KindUDP, agent.UDPPort, false}},
	nil,
}, {
	result.CheckIngressPod, result.CheckEgressPod, "is allowed by pod",
	[]flow{{"selected pod", fixtures.Neighbour, agent.KindHTTP, agent.HTTPPort, true}, {"other pod", fixtures.Backend, agent.KindHTTP, agent.HTTPPort, false}},
	func(*T) fixtures.Allowance { return fixtures.AllowRole(fixtures.Neighbour) },
}, {
	result.CheckIngressNamespace, result.CheckEgressNamespace, "is allowed by namespace",
	[]flow{{"selected namespace", fixtures.OtherNamespacePeer, agent.KindHTTP, agent.HTTPPort, true}, {"other namespace", fixtures.Neighbour, agent.KindHTTP, agent.HTTPPort, false}},
	func(t *T) fixtures.Allowance { return fixtures.AllowNamespace(t.ExtraNamespaceName(fixtures.ForPeers)) },
}, {
	result.CheckIngressPort, result.CheckEgressPort, "is allowed by port",
	[]flow{{"listed port", fixtures.Neighbour, agent.KindHTTP, agent.HTTPPort, true}, {"other port", fixtures.Neighbour, agent.KindHTTP, agent.SecondHTTPPort, false}},
	func(*T) fixtures.Allowance { return fixtures.AllowPort(agent.HTTPPort) },
}, {
	result.CheckIngressCIDR, result.CheckEgressCIDR, "is allowed by CIDR",
	[]flow{{"listed address", fixtures.Neighbour, agent.KindHTTP, agent.HTTPPort, true}, {"other address", fixtures.Backend, agent.KindHTTP, agent.HTTPPort, false}},
	neighboursAddresses,
}}

func neighboursAddresses(t *T) fixtures.Allowance {
	var addresses []netip.Addr
	for _, node := range t.PeerNodes() {
		if address, err := netip.ParseAddr(t.PodIP(node.Pod(fixtures.Neighbour))); err == nil {
			addresses = append(addresses, address)
		}
	}
	return fixtures.AllowAddresses(addresses)
}

// Specs returns the specs of this area.
func Specs() []*Spec {
	var specs []*Spec
	for _, d := range []Direction{{To: result.Windows}, {From: result.Windows}, {To: result.Linux}, {From: result.Linux}} {
		// The specs of one direction isolate the same pods.
		turn := new(sync.Mutex)
		denial := policyRules[0].spec(d, turn, EveryPathWorks(result.StagePod))
		specs = append(specs, denial)
		for _, rule := range policyRules[1:] {
			specs = append(specs, rule.spec(d, turn, []Prerequisite{{Key: denial.Key, Link: ByPair}}))
		}
	}
	return specs
}

func (rule policyRule) spec(d Direction, turn *sync.Mutex, prerequisites []Prerequisite) *Spec {
	check, title, guarded, os := rule.ingress, fmt.Sprintf("ingress to %s pods %s", d.To, rule.title), fixtures.GuardedIn, d.To
	if d.From != "" {
		check, title, guarded, os = rule.egress, fmt.Sprintf("egress from %s pods %s", d.From, rule.title), fixtures.GuardedOut, d.From
	}
	spec := &Spec{
		Key: KeyOf(result.StagePolicy, check, d), Title: title, Profile: Extended, Windows: true,
		Uses: []fixtures.Kind{fixtures.PolicyPods}, Needs: needPolicyEngine(os), After: prerequisites,
		Permissions: []rbacv1.PolicyRule{May(networkingv1.GroupName, "networkpolicies", "create", "delete")},
		Announce:    "apply NetworkPolicies to pods of its own",
		Run: func(ctx context.Context, t *T) {
			turn.Lock()
			defer turn.Unlock()
			(&policyRun{T: t, policyRule: rule, guarded: guarded, os: os}).run(ctx)
		},
	}
	if rule.needsOtherNamespace() {
		spec.Uses, spec.Needs = append(spec.Uses, fixtures.OtherNamespacePeers), append(spec.Needs, needOwnNamespace)
		spec.Announce += ", with peers in a second namespace of the run"
	}
	return spec
}

func (rule policyRule) needsOtherNamespace() bool {
	return slices.ContainsFunc(rule.flows, func(f flow) bool { return f.peer == fixtures.OtherNamespacePeer })
}

var needOwnNamespace = Need{Name: LacksPermission, Kind: result.SkipLacking, Missing: func(env *Env) string {
	return Unless(env.SharedNamespace == "", "it needs to create a second namespace, which a run with --namespace does not do")
}}
