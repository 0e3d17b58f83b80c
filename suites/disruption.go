package suites

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	lacksRestart = "restart"
	lacksDuring  = "during"
)

// Disruption is what the user and the provider allow, and what has come of it. All rounds of a run share one.
type Disruption struct {
	// Nodes, if set, are the only ones on which anything is restarted.
	Nodes []string
	// MaxOutage, if set, fails a path that is down for longer.
	MaxOutage time.Duration
	// During and RestartNode are given if their Run is set.
	During, RestartNode Command
	// RestartHNS allows the restart of HNS.
	RestartHNS bool

	pinned bool
	// agentPods are the pods that the plan lists for each node. No pod of another DaemonSet is deleted.
	agentPods map[string][]corev1.Pod
	// unrecovered names the spec that first left the cluster broken.
	unrecovered string
}

// PinVictims settles which nodes are restarted, so that later rounds keep to those that the user was shown.
func (env *Env) PinVictims() {
	var names []string
	for _, node := range slices.Concat(env.victims(result.Linux), env.victims(result.Windows)) {
		names = append(names, node.Name)
	}
	env.Disruption.Nodes, env.Disruption.pinned = names, true
}

// FindAgentPods settles which pods the specs may delete, for the plan to list.
func (env *Env) FindAgentPods(ctx context.Context, specs []*Spec) error {
	env.Disruption.agentPods = map[string][]corev1.Pod{}
	for _, spec := range Runnable(env, specs) {
		agent, restartsAgent := restartedAgents[spec.Check]
		if !restartsAgent {
			continue
		}
		for _, node := range env.victims(spec.To) {
			pods, err := agent.podsOn(ctx, env, node.Name)
			if err != nil {
				return err
			}
			env.Disruption.agentPods[node.Name] = append(env.Disruption.agentPods[node.Name], pods...)
		}
	}
	return nil
}

var restartedAgents = map[result.Check]nodeAgent{result.CheckRestartKubeProxy: kubeProxy, result.CheckRestartCNI: cniAgent}

// IsRestart tells whether the spec restarts a node or a part of one.
func (s *Spec) IsRestart() bool {
	return s.Stage == result.StageDisruption && s.Check != result.CheckDuring
}

// Disrupted tells whether a restart or the user's command has been carried out on these fixtures.
func (env *Env) Disrupted() bool { return env.disrupted }

// Command is something that runs beside the harness, for one node or for none.
type Command struct {
	Shown string
	Run   func(ctx context.Context, node string) error
}

var needDuring = Need{lacksDuring, result.SkipOptIn, func(env *Env) string {
	return unless(env.Disruption.During.Run != nil, "no command is given: pass --during")
}}

var needRestartHNS = Need{lacksRestart, result.SkipOptIn, func(env *Env) string {
	return unless(env.Disruption.RestartHNS, "it is known to cut off the node's running pods, and so is opt-in: pass --restart-hns")
}}

// disruptionPermissions remove the pods and Services that each disruption has of its own.
var disruptionPermissions = []rbacv1.PolicyRule{may("", "pods", "delete"), may("", "services", "delete")}

// restart is one thing that can be restarted on a node. do concludes the path from whether it came back.
type restart struct {
	check result.Check
	what  string
	do    func(context.Context, *Path)
}

// HNS comes last: it is known to leave the pods of its node without a network.
func disruptionSpecs() []*Spec {
	return slices.Concat(
		[]*Spec{during()},
		inEach(eachSystem, restart{result.CheckRestartKubeProxy, "kube-proxy", kubeProxy.restart}.spec),
		inEach(eachSystem, restart{result.CheckRestartCNI, "the CNI agent", cniAgent.restart}.spec),
		inEach(eachSystem, restart{result.CheckRestartNode, "the node", restartNode}.spec),
		[]*Spec{restart{result.CheckRestartHNS, "HNS", restartHNS}.spec(on(result.Windows))},
	)
}

func during() *Spec {
	return &Spec{
		Key: Key{Stage: result.StageDisruption, Check: result.CheckDuring}, Title: "traffic comes back after the user's command",
		Profile: Disruptive, Serial: true, Windows: true,
		Needs: []Need{needDuring}, After: everyPathWorks(result.StageClusterIP), Permissions: disruptionPermissions,
		Announce: "hold connections open while it runs the user's command", Particulars: func(env *Env) string { return env.Disruption.During.Shown },
		Run: func(ctx context.Context, t *T) {
			t.endure(ctx, "the command", nil, func(ctx context.Context, p *Path) {
				if err := t.Disruption.During.Run(ctx, ""); err != nil {
					p.Error(err)
				}
			})
		},
	}
}

func (r restart) spec(d Direction) *Spec {
	needs := []Need{needVictims(d.To)}
	switch r.check {
	case result.CheckRestartHNS:
		needs = append(needs, needRestartHNS, needRealWindows)
	case result.CheckRestartNode:
		needs = append(needs, needNodeRestart(d.To))
	}
	return &Spec{
		Key: Key{result.StageDisruption, r.check, d}, Title: fmt.Sprintf("traffic comes back after a restart of %s, on %s", r.what, d.To),
		Profile: Disruptive, Serial: true, Windows: true,
		Needs: needs, After: everyPathWorks(result.StageClusterIP), Permissions: disruptionPermissions,
		Announce: fmt.Sprintf("restart %s, one %s node at a time", r.what, d.To), Particulars: func(env *Env) string { return r.particulars(env, d.To) },
		Run: func(ctx context.Context, t *T) {
			for _, node := range t.victims(d.To) {
				t.endure(ctx, fmt.Sprintf("the restart of %s on %s", r.what, node.Name), node, r.do)
			}
			if paths := t.outcome.Paths; len(paths) > 0 && !slices.ContainsFunc(paths, func(p result.Path) bool { return p.Outcome != result.PathSkipped }) {
				t.Skip(result.SkipLacking, lacksRestart, paths[0].Detail)
			}
		},
	}
}

func (r restart) particulars(env *Env, os result.OS) string {
	var names []string
	for _, node := range env.victims(os) {
		names = append(names, node.Name)
	}
	text := strings.Join(names, ", ")
	switch {
	case r.check == result.CheckRestartNode && env.Disruption.RestartNode.Run != nil:
		return text + "; undrained, with " + env.Disruption.RestartNode.Shown
	case r.check == result.CheckRestartNode:
		return text + "; undrained, with a HostProcess pod"
	case r.check == result.CheckRestartHNS:
		return text + "; with a HostProcess pod. Every pod there may need recreating afterwards"
	}
	for _, node := range env.victims(os) {
		agent := restartedAgents[r.check]
		switch pods := agent.among(env.Disruption.agentPods[node.Name]); {
		case len(pods) > 0:
			text += fmt.Sprintf("; on %s by deleting %s", node.Name, podNames(pods))
		case os == result.Windows && needRealWindows.Missing(env) == "":
			text += fmt.Sprintf("; on %s with a HostProcess pod, which restarts any service named %s", node.Name, strings.Join(agent.services, " or "))
		default:
			text += fmt.Sprintf("; %s has no such pod, and is skipped", node.Name)
		}
	}
	return text
}

// victims are the nodes that the user named, or else one worker of each build that no taint reserves.
func (env *Env) victims(os result.OS) []*fixtures.Node {
	if named := env.Disruption.Nodes; len(named) > 0 || env.Disruption.pinned {
		return slices.DeleteFunc(env.Ready(os), func(node *fixtures.Node) bool { return !slices.Contains(named, node.Name) })
	}
	return env.OnePerBuild(os, func(node *fixtures.Node) bool { return !node.Reserved })
}

func needVictims(os result.OS) Need {
	return Need{lacksRestart, result.SkipOptIn, func(env *Env) string {
		return unless(len(env.victims(os)) > 0, fmt.Sprintf("no %s node may be disrupted: name one with --disrupt-node", os))
	}}
}

func needNodeRestart(os result.OS) Need {
	return Need{lacksRestart, result.SkipLacking, func(env *Env) string {
		byPod := os == result.Windows && needRealWindows.Missing(env) == ""
		return unless(byPod || env.Disruption.RestartNode.Run != nil, "there is no way to restart the node: pass --restart-node-command")
	}}
}
