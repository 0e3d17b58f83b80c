package engine

import (
	"slices"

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
)

// RequirableOfCore lists what the core profile's specs may lack.
var RequirableOfCore = []string{lacksNodes, LacksIIS, LacksOutside, LacksLoadBalancer, LacksIngress, lacksHostNetwork, LacksDaemonSets}

// Requirable lists what --require may name.
var Requirable = slices.Concat(RequirableOfCore, []string{
	LacksEgress, LacksServer2022, LacksDNSAddress,
	LacksGateway, LacksRealWindows, LacksHostProcess, LacksHyperV, LacksGMSA, LacksRestart, LacksDuring,
}, FeatureNames())

// Need is something without which a spec is skipped.
type Need struct {
	// Name is one of Requirable.
	Name string
	Kind result.SkipKind
	// Missing returns why the need is not met, or "".
	Missing func(*Env) string
}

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
	for _, need := range s.Needs {
		if reason := need.Missing(env); reason != "" {
			return need, reason
		}
	}
	return Need{}, ""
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
