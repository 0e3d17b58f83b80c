package suites

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Traffic alone does not show an agent that is down: the routes and rules that it programmed stay in place.
func networkAgents() *Spec {
	return &Spec{
		Key:   Key{Stage: result.StageNodes, Check: result.CheckAgents},
		Title: "no pod of the CNI's agent or kube-proxy is down", Windows: true,
		After: []Prerequisite{{Key: WindowsExists}},
		Run: func(ctx context.Context, t *T) {
			var routes []Route
			for _, node := range slices.Concat(t.Ready(result.Linux), t.Ready(result.Windows)) {
				routes = append(routes, Route{Source: node, Target: node})
			}
			down, err := awaitAgents(ctx, t, routes)
			switch {
			case apierrors.IsForbidden(err):
				t.Skip(result.SkipLacking, LacksDaemonSets, "not allowed to look: "+err.Error())
			case err != nil:
				t.Error(fmt.Errorf("reading the pods of the CNI and kube-proxy: %w", err))
			default:
				t.Each(ctx, routes, func(p *Path) {
					if p.Pass(); len(down[p.Target]) > 0 {
						p.Fail(result.NotReady, strings.Join(down[p.Target], "; "))
					}
				})
			}
		},
	}
}

// awaitAgents gives a rollout time to end, and returns what is still down on each node.
func awaitAgents(ctx context.Context, t *T, routes []Route) (map[*fixtures.Node][]string, error) {
	var down map[*fixtures.Node][]string
	// Each look lists every agent's pods, so it is not repeated at the pace of a probe.
	err := retry.For(ctx, t.Waits.Retry, 5*t.Waits.Pause, func() error {
		var agents agentObjects
		err := t.APIRetry().Do(ctx, func(ctx context.Context) (err error) {
			agents, err = readAgents(ctx, t.Cluster)
			return err
		})
		if err != nil {
			return retry.Permanent(err)
		}
		down = map[*fixtures.Node][]string{}
		for _, route := range routes {
			if node := t.Watch.Node(route.Target.Name); node != nil {
				if problems := agents.downOn(node); len(problems) > 0 {
					down[route.Target] = problems
				}
			}
		}
		if len(down) > 0 {
			return errAgentsDown
		}
		return nil
	})
	if errors.Is(err, errAgentsDown) {
		return down, context.Cause(ctx)
	}
	return down, err
}

var errAgentsDown = errors.New("an agent is down")

type agentObjects struct {
	daemonSets []appsv1.DaemonSet
	podsOn     map[string][]corev1.Pod
}

func readAgents(ctx context.Context, target *cluster.Cluster) (agentObjects, error) {
	agents := agentObjects{podsOn: map[string][]corev1.Pod{}}
	readPods := func(namespace, selector string, ownerKind string) error {
		pods, err := target.Client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
		if err != nil {
			return err
		}
		for _, pod := range pods.Items {
			if owner := metav1.GetControllerOf(&pod); owner != nil && owner.Kind == ownerKind && cluster.AgentOfPod(&pod).Name != "" {
				agents.podsOn[pod.Spec.NodeName] = append(agents.podsOn[pod.Spec.NodeName], pod)
			}
		}
		return nil
	}
	sets, err := target.Client.AppsV1().DaemonSets("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return agents, err
	}
	for _, set := range sets.Items {
		if cluster.AgentOfDaemonSet(set.Name, &set.Spec.Template.Spec).Name == "" {
			continue
		}
		agents.daemonSets = append(agents.daemonSets, set)
		if err := readPods(set.Namespace, metav1.FormatLabelSelector(set.Spec.Selector), "DaemonSet"); err != nil {
			return agents, err
		}
	}
	// RKE2 and GKE run kube-proxy as a static pod.
	return agents, readPods(metav1.NamespaceSystem, "component=kube-proxy", "Node")
}

func (a agentObjects) downOn(node *corev1.Node) (problems []string) {
	// A Linux agent that has strayed onto Windows is for networkDaemonSets to report.
	belongs := func(spec *corev1.PodSpec) bool { return !cluster.IsWindows(node) || cluster.MeantForWindows(spec) }
	pods := a.podsOn[node.Name]
	for _, pod := range pods {
		if belongs(&pod.Spec) && !cluster.PodReady(&pod) && pod.DeletionTimestamp == nil {
			problems = append(problems, fmt.Sprintf("the pod %s/%s is %s", pod.Namespace, pod.Name, cluster.PodState(&pod)))
		}
	}
	for _, set := range a.daemonSets {
		template := &set.Spec.Template.Spec
		lacksPods := set.Status.NumberReady < set.Status.DesiredNumberScheduled
		hasPod := slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return metav1.IsControlledBy(&pod, &set) && pod.DeletionTimestamp == nil })
		if lacksPods && !hasPod && belongs(template) && cluster.Admits(node, template) {
			problems = append(problems, fmt.Sprintf("the DaemonSet %s/%s has no pod on this node", set.Namespace, set.Name))
		}
	}
	slices.Sort(problems)
	return slices.Compact(problems)
}
