package disruption

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// nodeAgent is a part of a node's network that runs in a DaemonSet or, on Windows, as a service.
type nodeAgent struct {
	name     string
	isProxy  bool
	services []string
}

var (
	kubeProxy = nodeAgent{"kube-proxy", true, []string{"kube-proxy", "kubeproxy"}}
	cniAgent  = nodeAgent{"CNI agent", false, []string{"flanneld", "CalicoNode", "CalicoFelix", "antrea-agent", "hybrid-overlay-node", "azure-cns"}}
)

// among goes by what a pod is, never by its name alone. It leaves out static pods: deleting their mirror restarts nothing.
func (a nodeAgent) among(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		agent := cluster.AgentOfPod(&pod)
		return cluster.DaemonSetOf(&pod) == nil || !agent.ByImage || (agent.Name == cluster.KubeProxy) != a.isProxy
	})
}

// planned returns the pods that the plan listed, or those that have taken their place.
func (a nodeAgent) planned(ctx context.Context, env *Env, node string) ([]corev1.Pod, error) {
	pods, err := a.podsOn(ctx, env, node)
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		return !slices.ContainsFunc(env.Disruption.AgentPods[node], func(listed corev1.Pod) bool {
			return listed.Namespace == pod.Namespace && cluster.DaemonSetOf(&listed).Name == cluster.DaemonSetOf(&pod).Name
		})
	}), err
}

func podNames(pods []corev1.Pod) string {
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Namespace+"/"+pod.Name)
	}
	return strings.Join(names, ", ")
}

func (a nodeAgent) podsOn(ctx context.Context, env *Env, node string) (pods []corev1.Pod, err error) {
	err = env.APIRetry().Do(ctx, func(ctx context.Context) error {
		list, err := env.Cluster.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node})
		if err == nil {
			pods = a.among(list.Items)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("looking for the %s of %s: %w", a.name, node, err)
	}
	return pods, nil
}

func (a nodeAgent) restart(ctx context.Context, p *Path) {
	t, node := p.T, p.Target
	old, err := a.planned(ctx, t.Env, node.Name)
	switch {
	case err != nil:
		p.Error(err)
	case len(old) > 0:
		a.replacePods(ctx, p, old)
	case node.OS == result.Windows && !t.IsStandIn(node):
		restartServices(ctx, p, a.services)
	default:
		p.Skip(fmt.Sprintf("%s has no %s in a DaemonSet that is known", node.Name, a.name))
	}
}

func (a nodeAgent) replacePods(ctx context.Context, p *Path, old []corev1.Pod) {
	t := p.T
	p.Result.Target = podNames(old)
	for _, pod := range old {
		err := t.APIRetry().Do(ctx, func(ctx context.Context) error {
			return t.Cluster.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{})
		})
		if err != nil && !apierrors.IsNotFound(err) {
			p.Error(fmt.Errorf("deleting the pod %s/%s: %w", pod.Namespace, pod.Name, err))
			return
		}
	}
	var missing string
	var err error
	t.RetryWhile(ctx, t.Waits.Recovery, func() bool {
		var current []corev1.Pod
		current, err = a.podsOn(ctx, t.Env, p.Target.Name)
		missing = unreplaced(old, current)
		return err == nil && missing != ""
	})
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		p.Error(err)
	} else if missing != "" {
		p.Fail(result.NotReady, fmt.Sprintf("%s after its pod was deleted, the DaemonSet %s has no ready one there", t.Waits.Recovery, missing))
	}
}

// unreplaced names a DaemonSet whose old pod has no ready successor, or is "".
func unreplaced(old, current []corev1.Pod) string {
	for _, gone := range old {
		owner := metav1.GetControllerOf(&gone)
		if !slices.ContainsFunc(current, func(pod corev1.Pod) bool {
			return pod.UID != gone.UID && metav1.GetControllerOf(&pod).UID == owner.UID && cluster.PodReady(&pod)
		}) {
			return gone.Namespace + "/" + owner.Name
		}
	}
	return ""
}

func restartHNS(ctx context.Context, p *Path) { restartServices(ctx, p, []string{"hns"}) }

func restartServices(ctx context.Context, p *Path, services []string) {
	task := p.T.RestartServicesTask(p.Target, fixtures.Role(p.T.Spec.Check), services)
	if report, ran := p.RunOnHost(ctx, task, p.T.Waits.Recovery); ran {
		seen := judgeRestart(report, services)
		p.Conclude(seen.Outcome, seen.Detail)
	}
}

func judgeRestart(report fixtures.TaskReport, services []string) probe.Observation {
	switch {
	case report.Error != "":
		return probe.Observation{Outcome: result.NotReady, Detail: report.Error}
	case len(report.Restarted) == 0:
		return probe.Observation{Outcome: result.PathSkipped, Detail: "the node runs no Windows service named " + strings.Join(services, " or ")}
	default:
		return probe.Observation{Outcome: result.OK}
	}
}

// restartNode takes only a new boot ID for proof: a quick reboot never shows as NotReady.
func restartNode(ctx context.Context, p *Path) {
	t, node := p.T, p.Target
	before, containers := t.Watch.Node(node.Name), map[string]string{}
	if before == nil {
		p.Error(fmt.Errorf("the node %s left the cluster during the run", node.Name))
		return
	}
	for _, name := range ProbePodsOf(node) {
		if pod := t.Watch.Pod(name); pod != nil {
			containers[name] = ContainerOf(pod).ContainerID
		}
	}
	if orderReboot(ctx, p); !p.OK() {
		return
	}
	var problem string
	back := t.Watch.Await(ctx, node.Name, t.Waits.Recovery, func() bool {
		switch now := t.Watch.Node(node.Name); {
		case now == nil:
			problem = "it has left the cluster"
		case now.Status.NodeInfo.BootID == before.Status.NodeInfo.BootID:
			problem = "its kubelet has reported no new boot"
		default:
			problem = cluster.Unready(now)
		}
		return problem == ""
	})
	for name, container := range containers {
		// A pod that the shutdown ended for good is not the network's fault, and is made anew.
		back = back && t.Watch.Await(ctx, name, t.Waits.Recovery, func() bool {
			pod := t.Watch.Pod(name)
			problem = fmt.Sprintf("the pod %s does not run again: %s", name, t.LastEvent(name))
			return podIsGone(pod) || ContainerOf(pod).ContainerID != container && t.Lost(name) == nil
		})
	}
	if ctx.Err() != nil {
		p.Error(context.Cause(ctx))
	} else if !back {
		p.Fail(result.NotReady, fmt.Sprintf("%s after the restart: %s", t.Waits.Recovery, problem))
	}
}

func orderReboot(ctx context.Context, p *Path) {
	if command := p.T.Disruption.RestartNode; command.Run != nil {
		ctx, cancel := context.WithTimeout(ctx, p.T.Waits.Recovery)
		defer cancel()
		if err := command.Run(ctx, p.Target.Name); err != nil {
			p.Error(err)
		}
	} else if report, ran := p.RunOnHost(ctx, p.T.RestartNodeTask(p.Target, fixtures.Role(p.T.Spec.Check)), p.T.Waits.Start); ran && report.Error != "" {
		p.Error(fmt.Errorf("ordering the reboot: %s", report.Error))
	}
}

func podIsGone(pod *corev1.Pod) bool {
	return pod == nil || cluster.PodEnded(pod)
}
