package suites

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func networkDaemonSets() *Spec {
	return &Spec{
		Key:   KeyOf(result.StageNodes, result.CheckDaemonSets, On(result.Windows)),
		Title: "no linux DaemonSet of the CNI or kube-proxy is stuck on a windows node",
		After: []Prerequisite{{Key: WindowsExists}},
		Run: func(ctx context.Context, t *T) {
			var stuck map[string]string
			err := t.APIRetry().Do(ctx, func(ctx context.Context) (err error) {
				stuck, err = stuckDaemonSets(ctx, t)
				return err
			})
			switch {
			case apierrors.IsForbidden(err):
				t.Skip(result.SkipLacking, LacksDaemonSets, "not allowed to look: "+err.Error())
			case err != nil:
				t.Error(fmt.Errorf("reading the DaemonSets: %w", err))
			default:
				t.Each(ctx, t.Routes(), func(p *Path) {
					if p.Pass(); stuck[p.Target.Name] != "" {
						p.Fail(result.NotReady, stuck[p.Target.Name])
					}
				})
			}
		},
	}
}

// stuckDaemonSets returns what is wrong on each node, and warns of stuck DaemonSets that are no part of the network.
func stuckDaemonSets(ctx context.Context, t *T) (map[string]string, error) {
	sets, err := t.Cluster.Client.AppsV1().DaemonSets("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	stuck := map[string]string{}
	for _, set := range sets.Items {
		settled := set.Status.ObservedGeneration == set.Generation && set.Status.NumberReady == set.Status.DesiredNumberScheduled
		if settled || set.Spec.Template.Spec.NodeSelector[corev1.LabelOSStable] != "" {
			continue
		}
		nodes, err := nodesWithStrayPods(ctx, t, set)
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			const problem = " selects no OS, and its pod cannot start on this Windows node"
			switch name := "the DaemonSet " + set.Namespace + "/" + set.Name; {
			case cluster.AgentOfDaemonSet(set.Name, &set.Spec.Template.Spec).Name != "":
				stuck[node] = name + problem
			case cluster.IsSystemNamespace(set.Namespace):
				t.Warn(node + ": " + name + problem)
			default:
				t.Warn(node + ": an application's DaemonSet" + problem + "; `hybrid-e2e doctor` names it")
			}
		}
	}
	return stuck, nil
}

func nodesWithStrayPods(ctx context.Context, t *T, set appsv1.DaemonSet) ([]string, error) {
	pods, err := t.Cluster.Client.CoreV1().Pods(set.Namespace).List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(set.Spec.Selector)})
	if err != nil {
		return nil, err
	}
	var nodes []string
	for _, pod := range pods.Items {
		if node := t.Watch.Node(pod.Spec.NodeName); node != nil && cluster.IsWindows(node) && metav1.IsControlledBy(&pod, &set) && cannotRunOnWindows(&pod) {
			nodes = append(nodes, node.Name)
		}
	}
	return nodes, nil
}

// Only a HostProcess pod can share a Windows host's network. Any other pod's image may be for both systems.
func cannotRunOnWindows(pod *corev1.Pod) bool {
	return cluster.FitsAnyOS(&pod.Spec) && !cluster.PodReady(pod) && pod.DeletionTimestamp == nil && (pod.Spec.HostNetwork || cluster.ContainerFails(pod))
}
