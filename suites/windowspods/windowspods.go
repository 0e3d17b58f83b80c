// Package windowspods holds the specs of HostProcess, Hyper-V isolated and gMSA pods.
package windowspods

import (
	"context"
	"net"
	"strconv"
	"strings"

	nodev1 "k8s.io/api/node/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// needOnRealWindows does not send the user of stand-ins after a flag that would not help.
func needOnRealWindows(name, advice string, given func(Workloads) bool) []Need {
	return []Need{{Name: name, Kind: result.SkipOptIn, Missing: func(env *Env) string {
		return Unless(given(env.Workloads), strings.TrimSuffix(advice+"; "+NeedRealWindows.Missing(env), "; "))
	}}, NeedRealWindows}
}

// Specs returns the specs of this area.
func Specs() []*Spec {
	d := On(result.Windows)
	return []*Spec{{
		Key: KeyOf(result.StageWorkloads, result.CheckHostProcess, d), Title: "a HostProcess pod runs on its node and reaches a pod there", Profile: Extended,
		Needs:    needOnRealWindows(LacksHostProcess, "HostProcess pods are opt-in: pass --host-process", func(w Workloads) bool { return w.HostProcess }),
		After:    []Prerequisite{After(ByPair, result.StagePod, result.CheckTCP, Within(result.Windows))},
		Announce: "run a HostProcess pod, in a privileged namespace of the run", Particulars: hostImage,
		Run: onEachBuild(tryHostProcess),
	}, {
		Key: KeyOf(result.StageWorkloads, result.CheckHyperV, d), Title: "a Hyper-V isolated pod reaches and is reached by both systems", Profile: Extended,
		Needs: needOnRealWindows(LacksHyperV, "no RuntimeClass is given: pass --hyperv-runtime-class", func(w Workloads) bool { return w.HyperVRuntimeClass != "" }),
		After: EveryPathWorks(result.StageClusterIP), Permissions: []rbacv1.PolicyRule{May(nodev1.GroupName, "runtimeclasses", "get")},
		Run: tryIsolation,
	}, {
		Key: KeyOf(result.StageWorkloads, result.CheckGMSA, d), Title: "a gMSA pod is trusted by its domain", Profile: Extended,
		Needs: needOnRealWindows(LacksGMSA, "no credential spec is given: pass --gmsa-credential-spec", func(w Workloads) bool { return w.GMSACredentialSpec != "" }),
		After: []Prerequisite{After(ByTarget, result.StageIIS, result.CheckPulled, d), After(BySource, result.StageDNS, result.CheckFullName, Between(d.To, result.Linux))},
		Permissions: []rbacv1.PolicyRule{
			May(fixtures.GMSAGroup, fixtures.GMSAResource, "get", "use"), May(rbacv1.GroupName, "roles", "create"), May(rbacv1.GroupName, "rolebindings", "create"),
		},
		Announce: "let the run's pods use a gMSA credential spec", Particulars: func(env *Env) string { return env.Workloads.GMSACredentialSpec },
		Run: tryGMSA,
	}}
}

func hostImage(env *Env) string { return "it pulls " + env.Images.HostProcess() }

func onEachBuild(try func(context.Context, *Path)) func(context.Context, *T) {
	return func(ctx context.Context, t *T) {
		var routes []Route
		for _, node := range t.OnePerBuild(result.Windows, nil) {
			routes = append(routes, Route{Source: node, Target: node})
		}
		t.Each(ctx, routes, func(p *Path) { try(ctx, p) })
	}
}

// tryHostProcess asks only for a local pod: a Windows host is documented not to reach Services, nor remote pods of an overlay.
func tryHostProcess(ctx context.Context, p *Path) {
	backend := p.Target.Pod(fixtures.Backend)
	p.Result.Target = "http://" + net.JoinHostPort(p.T.PodIP(backend), strconv.Itoa(agent.HTTPPort)) + "/"
	if report, ran := p.RunOnHost(ctx, p.T.HostProcessTask(p.Target, p.Result.Target, p.T.Waits.Transfer), p.T.Waits.Start); ran {
		seen := judgeHostProcess(report, backend)
		p.Conclude(seen.Outcome, seen.Detail)
	}
}

func judgeHostProcess(report fixtures.TaskReport, backend string) probe.Observation {
	switch {
	case !report.OnHost:
		return probe.Observation{Outcome: result.NotReady, Detail: "the pod does not see the node's kubelet process, so it did not run as a HostProcess one"}
	case report.Error != "":
		return probe.Observation{Outcome: result.Unreachable, Detail: report.Error}
	default:
		return AnsweredBy(backend)(agent.Response{Outcome: agent.OK, Identity: strings.TrimSpace(report.Output)})
	}
}
