package engine

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	LacksRestart = "restart"
	LacksDuring  = "during"
)

const LacksGateway = "gateway"

// What a cluster can lack, as --require spells it.
const (
	lacksNodes        = "nodes"
	LacksIIS          = "iis"
	LacksOutside      = "outside"
	LacksLoadBalancer = "loadbalancer"
	LacksIngress      = "ingress"
	lacksHostNetwork  = "host-network"
	LacksDaemonSets   = "daemonsets"
	LacksEgress       = "egress-target"
	LacksServer2022   = "server-2022"
	LacksDNSAddress   = "dns-address"
	LacksNodePort     = "nodeport"
	LacksPermission   = "permissions"
	lacksRoom         = "room"
)

// RequirableOfCore lists what the core profile's specs may lack.
var RequirableOfCore = []string{lacksNodes, LacksIIS, LacksOutside, LacksLoadBalancer, LacksIngress, lacksHostNetwork, LacksDaemonSets, LacksNodePort, LacksPermission, cluster.FeatureBalancerHairpin}

// Requirable lists what --require may name.
var Requirable = slices.Concat(RequirableOfCore, []string{
	LacksEgress, LacksServer2022, LacksDNSAddress, lacksRoom,
	LacksGateway, LacksRealWindows, LacksHostProcess, LacksHyperV, LacksGMSA, LacksRestart, LacksDuring,
}, slices.DeleteFunc(FeatureNames(), func(name string) bool { return slices.Contains(RequirableOfCore, name) }))

// Need is something without which a spec is skipped.
type Need struct {
	// Name is one of Requirable.
	Name string
	Kind result.SkipKind
	// Missing returns why the need is not met, or "".
	Missing func(*Env) string
}

// NeedAPIServerAddress is met if the kubernetes Service could be read.
var NeedAPIServerAddress = Need{LacksPermission, result.SkipLacking, func(env *Env) string {
	return Unless(env.Capabilities.APIServer != nil, "it needs this permission, which the user lacks: get services, for default/kubernetes")
}}

var NeedOutside = Need{LacksOutside, result.SkipLacking, func(env *Env) string { return env.NoOutside }}

var NeedHostNetwork = Need{lacksHostNetwork, result.SkipOptIn, func(env *Env) string {
	return Unless(env.HostNetwork, "host networking is opt-in: pass --host-network")
}}

// Unless returns the reason for a need that is not met, and otherwise "".
func Unless(met bool, reason string) string {
	if met {
		return ""
	}
	return reason
}

// Unmet returns the first need that the cluster does not meet, and why.
func (s *Spec) Unmet(env *Env) (Need, string) {
	// Permissions come first, since what may not be read would seem to be absent.
	if denied := env.Denied.Among(s.Rules(env)); denied != "" {
		return Need{Name: LacksPermission, Kind: result.SkipLacking}, "it needs these permissions, which the user lacks: " + denied
	}
	for _, need := range s.Needs {
		if reason := need.Missing(env); reason != "" {
			return need, reason
		}
	}
	if s.NeedsDSR != "" {
		// Unless it is declared, the spec finds out as it starts.
		if reason := needDSR.Missing(env); reason != "" {
			return needDSR, reason
		}
	}
	if lacks, refusal := s.refusal(env); refusal != nil {
		return Need{Name: lacks, Kind: result.SkipLacking}, refusal.Error()
	}
	return Need{}, ""
}

// Rules returns the permissions that the spec needs, beyond those of every run.
func (s *Spec) Rules(env *Env) []rbacv1.PolicyRule {
	rules := s.Permissions
	if s.Stage == result.StageIngress {
		rules = slices.Concat(rules, fixtures.IngressPermissions)
	}
	if s.Stage == result.StageIngress && env.Ingress.Class == "" && env.Ingress.Address == "" {
		rules = append(rules, May("networking.k8s.io", "ingressclasses", "list"))
	}
	return env.WithRemoval(rules)
}

// refusal returns that of a fixture which the spec needs, and the name of what the cluster therefore lacks.
func (s *Spec) refusal(env *Env) (lacks string, refusal *result.Refusal) {
	kinds := s.Uses
	if s.Stage == result.StageNodePort {
		kinds = append(slices.Clip(kinds), fixtures.NodePorts)
	}
	for _, kind := range kinds {
		if refusal := env.Refused[kind]; refusal != nil {
			return cmp.Or(string(refusal.Stage), lacksHostNetwork), refusal
		}
	}
	return "", nil
}

// SkipsDependents tells whether specs that need one that was skipped for this lack are skipped too.
// They can do without a second node, and without IIS, whose place agnhost takes.
func SkipsDependents(lacks string) bool {
	return lacks != "" && lacks != lacksNodes && lacks != LacksIIS
}

const (
	LacksRealWindows = "real-windows"
	LacksHostProcess = "host-process"
	LacksHyperV      = "hyper-v"
	LacksGMSA        = "gmsa"
)

func (env *Env) IsStandIn(node *fixtures.Node) bool {
	object := env.Watch.Node(node.Name)
	return cluster.IsStandIn(object)
}

var NeedRealWindows = Need{LacksRealWindows, result.SkipLacking, func(env *Env) string {
	return Unless(!slices.ContainsFunc(env.Nodes(result.Windows), env.IsStandIn), "this needs real Windows, and the nodes are stand-ins")
}}
