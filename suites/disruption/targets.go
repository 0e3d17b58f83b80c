package disruption

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// PinTargetNodes settles which nodes are restarted, so that later rounds keep to those that the user was shown.
func PinTargetNodes(env *Env) {
	var names []string
	for _, node := range slices.Concat(targetNodes(env, result.Linux), targetNodes(env, result.Windows)) {
		names = append(names, node.Name)
	}
	env.Disruption.Nodes, env.Disruption.Pinned = names, true
}

// FindAgentPods settles which pods the specs may delete, for the plan to list.
func FindAgentPods(ctx context.Context, env *Env, specs []*Spec) error {
	env.Disruption.AgentPods = map[string][]corev1.Pod{}
	for _, spec := range Runnable(env, specs) {
		agent, restartsAgent := restartedAgents[spec.Check]
		if !restartsAgent {
			continue
		}
		for _, node := range targetNodes(env, spec.To) {
			pods, err := agent.podsOn(ctx, env, node.Name)
			if err != nil {
				return err
			}
			env.Disruption.AgentPods[node.Name] = append(env.Disruption.AgentPods[node.Name], pods...)
		}
	}
	return nil
}

var restartedAgents = map[result.Check]nodeAgent{result.CheckRestartKubeProxy: kubeProxy, result.CheckRestartCNI: cniAgent}

// targetNodes are the nodes that the user named, or else one worker of each build that no taint reserves.
func targetNodes(env *Env, os result.OS) []*fixtures.Node {
	if named := env.Disruption.Nodes; len(named) > 0 || env.Disruption.Pinned {
		return slices.DeleteFunc(env.Ready(os), func(node *fixtures.Node) bool { return !slices.Contains(named, node.Name) })
	}
	return env.OnePerBuild(os, func(node *fixtures.Node) bool { return !node.Reserved })
}

func needTargetNodes(os result.OS) Need {
	return Need{Name: LacksRestart, Kind: result.SkipOptIn, Missing: func(env *Env) string {
		return Unless(len(targetNodes(env, os)) > 0, fmt.Sprintf("no %s node may be disrupted: name one with --disrupt-node", os))
	}}
}
