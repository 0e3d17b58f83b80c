package addons

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/e2e-framework/klient/k8s/resources"

	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

type workload struct{ kind, namespace, name string }

// rollout is how far a workload has come.
type rollout struct {
	seen          bool
	wanted, ready int32
	pods          *metav1.LabelSelector
}

// Await waits until every pod of the add-on's DaemonSets and Deployments is current and ready. It gives up when ctx
// ends, or when a pod will not start.
func (a *Addon) Await(ctx context.Context, config *rest.Config) error {
	api, err := connect(config)
	if err != nil {
		return err
	}
	return a.While(ctx, config, func(ctx context.Context) error {
		for _, w := range a.workloads() {
			err := retry.Until(ctx, pollInterval, func() error {
				state, err := w.rollout(ctx, api)
				if err == nil && (!state.seen || state.ready < state.wanted) {
					err = fmt.Errorf("%d of %d pods are ready", state.ready, state.wanted)
				}
				return err
			})
			if err != nil {
				return fmt.Errorf("waiting for %s %s/%s of %s: %w", w.kind, w.namespace, w.name, a.Name, err)
			}
		}
		return nil
	})
}

func (a *Addon) workloads() []workload {
	var found []workload
	for _, object := range a.Objects {
		if kind := object.GetKind(); kind == "DaemonSet" || kind == "Deployment" {
			found = append(found, workload{kind, object.GetNamespace(), object.GetName()})
		}
	}
	return append(found, a.operated...)
}

func (w workload) rollout(ctx context.Context, api *resources.Resources) (rollout, error) {
	if w.kind == "DaemonSet" {
		var set appsv1.DaemonSet
		err := api.Get(ctx, w.name, w.namespace, &set)
		return rollout{
			seen:   set.Status.ObservedGeneration >= set.Generation,
			wanted: set.Status.DesiredNumberScheduled,
			ready:  min(set.Status.NumberAvailable, set.Status.UpdatedNumberScheduled),
			pods:   set.Spec.Selector,
		}, err
	}
	var deployment appsv1.Deployment
	err := api.Get(ctx, w.name, w.namespace, &deployment)
	return rollout{
		seen:   deployment.Status.ObservedGeneration >= deployment.Generation && deployment.Status.Replicas <= deployment.Status.UpdatedReplicas,
		wanted: ptr.Deref(deployment.Spec.Replicas, 1),
		ready:  min(deployment.Status.AvailableReplicas, deployment.Status.UpdatedReplicas),
		pods:   deployment.Spec.Selector,
	}, err
}

// AwaitDNS waits for kubeadm's CoreDNS, whose pods start only once a CNI works.
func AwaitDNS(ctx context.Context, config *rest.Config) error {
	return (&Addon{Name: "CoreDNS", operated: []workload{{"Deployment", metav1.NamespaceSystem, "coredns"}}}).Await(ctx, config)
}
