// Package disruption holds the specs that restart part of a node, or run the user's command, under traffic.
package disruption

import (
	"context"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

var needDuring = Need{Name: LacksDuring, Kind: result.SkipOptIn, Missing: func(env *Env) string {
	return Unless(env.Disruption.During.Run != nil, "no command is given: pass --during")
}}

var needRestartHNS = Need{Name: LacksRestart, Kind: result.SkipOptIn, Missing: func(env *Env) string {
	return Unless(env.Disruption.RestartHNS, "it is known to cut off the node's running pods, and so is opt-in: pass --restart-hns")
}}

// disruptionPermissions remove the pods and Services that each disruption has of its own.
var disruptionPermissions = []rbacv1.PolicyRule{May("", "pods", "delete"), May("", "services", "delete")}

// restart is one thing that can be restarted on a node. do concludes the path from whether it came back.
type restart struct {
	check result.Check
	what  string
	do    func(context.Context, *Path)
}

// Specs has HNS last: it is known to leave the pods of its node without a network.
func Specs() []*Spec {
	return slices.Concat(
		[]*Spec{during()},
		InEach(EachSystem, restart{result.CheckRestartKubeProxy, "kube-proxy", kubeProxy.restart}.spec),
		InEach(EachSystem, restart{result.CheckRestartCNI, "the CNI agent", cniAgent.restart}.spec),
		InEach(EachSystem, restart{result.CheckRestartNode, "the node", restartNode}.spec),
		[]*Spec{restart{result.CheckRestartHNS, "HNS", restartHNS}.spec(On(result.Windows))},
	)
}

func during() *Spec {
	return &Spec{
		Key: Key{Stage: result.StageDisruption, Check: result.CheckDuring}, Title: "traffic comes back after the user's command",
		Profile: Disruptive, Serial: true, Windows: true,
		Needs: []Need{needDuring}, After: EveryPathWorks(result.StageClusterIP), Permissions: disruptionPermissions,
		Announce: "hold connections open while it runs the user's command", Particulars: func(env *Env) string { return env.Disruption.During.Shown },
		Run: runUsersCommand,
	}
}

func (r restart) spec(d Direction) *Spec {
	needs := []Need{needTargetNodes(d.To)}
	switch r.check {
	case result.CheckRestartHNS:
		needs = append(needs, needRestartHNS, NeedRealWindows)
	case result.CheckRestartNode:
		needs = append(needs, needNodeRestart(d.To))
	}
	return &Spec{
		Key: KeyOf(result.StageDisruption, r.check, d), Title: fmt.Sprintf("traffic comes back after a restart of %s, on %s", r.what, d.To),
		Profile: Disruptive, Serial: true, Windows: true,
		Needs: needs, After: EveryPathWorks(result.StageClusterIP), Permissions: disruptionPermissions,
		Announce: fmt.Sprintf("restart %s, one %s node at a time", r.what, d.To), Particulars: func(env *Env) string { return r.particulars(env, d.To) },
		Run: func(ctx context.Context, t *T) {
			for _, node := range targetNodes(t.Env, d.To) {
				runDisruption(ctx, t, fmt.Sprintf("the restart of %s on %s", r.what, node.Name), node, r.carryOut)
			}
			if paths := t.Outcome.Paths; len(paths) > 0 && !slices.ContainsFunc(paths, func(p result.Path) bool { return p.Outcome != result.PathSkipped }) {
				t.Skip(result.SkipLacking, LacksRestart, paths[0].Detail)
			}
		},
	}
}

func (r restart) carryOut(ctx context.Context, o *disruptionRun, paths Paths) bool {
	recovery := pathsTo(paths, toRecovery)[0]
	if r.do(ctx, recovery); recovery.Result.Outcome == result.PathSkipped {
		o.Warn(recovery.Result.Detail)
		paths.Each(func(p *Path) { p.Skip(recovery.Result.Detail) })
		return false
	}
	if !recovery.OK() {
		paths.Where(o.touchesTargetNode).Block(o.title + " failed")
	}
	return true
}

func (r restart) particulars(env *Env, os result.OS) string {
	var names []string
	for _, node := range targetNodes(env, os) {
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
	for _, node := range targetNodes(env, os) {
		agent := restartedAgents[r.check]
		switch pods := agent.among(env.Disruption.AgentPods[node.Name]); {
		case len(pods) > 0:
			text += fmt.Sprintf("; on %s by deleting %s", node.Name, podNames(pods))
		case os == result.Windows && NeedRealWindows.Missing(env) == "":
			text += fmt.Sprintf("; on %s with a HostProcess pod, which restarts any service named %s", node.Name, strings.Join(agent.services, " or "))
		default:
			text += fmt.Sprintf("; %s has no such pod, and is skipped", node.Name)
		}
	}
	return text
}

func needNodeRestart(os result.OS) Need {
	return Need{Name: LacksRestart, Kind: result.SkipLacking, Missing: func(env *Env) string {
		byPod := os == result.Windows && NeedRealWindows.Missing(env) == ""
		return Unless(byPod || env.Disruption.RestartNode.Run != nil, "there is no way to restart the node: pass --restart-node-command")
	}}
}
