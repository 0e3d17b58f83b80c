package faults

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/e2e-framework/klient/k8s/resources"

	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/setup"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// objects creates those of a manifest, and returns when its DaemonSets and Deployments are ready.
func objects(manifest string) step {
	load := func(ctx context.Context, t *target) (*addons.Addon, error) {
		text, err := t.render(ctx, "", manifest)
		if err != nil {
			return nil, err
		}
		all, err := setup.Objects(text)
		return &addons.Addon{Name: "the fault", Objects: all}, err
	}
	return step{
		do: func(ctx context.Context, t *target) error {
			addon, err := load(ctx, t)
			if err != nil {
				return err
			}
			return addon.Install(ctx, t.Config)
		},
		undo: func(ctx context.Context, t *target) error {
			addon, err := load(ctx, t)
			if err != nil {
				return err
			}
			return remove(ctx, t, addon)
		},
	}
}

func remove(ctx context.Context, t *target, addon *addons.Addon) error {
	api, err := resources.New(t.Config)
	if err != nil {
		return err
	}
	isGone := func(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }
	for _, object := range slices.Backward(addon.Objects) {
		if err := api.Delete(ctx, object, resources.WithDeletePropagation(string(metav1.DeletePropagationBackground))); err != nil && !isGone(err) {
			return fmt.Errorf("deleting %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	for _, object := range addon.Objects {
		err := setup.Until(ctx, object.GetKind()+" "+object.GetName()+" to go", func(ctx context.Context) bool {
			return isGone(api.GetControllerRuntimeClient().Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopy()))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// policy is an admission policy that alters, by a list of JSON patches, those objects of a run that meet a condition. Both are in CEL.
func policy(resource, condition, patches string) step {
	manifest := strings.NewReplacer("RESOURCE", resource, "CONDITION", condition, "PATCHES", patches).Replace(file("policy.yaml"))
	own, canary := objects(manifest), objects(file("canary.yaml"))
	return step{do: inOrder(own.do, canary.do, awaitCanary(true)), undo: inOrder(own.undo, canary.undo, awaitCanary(false))}
}

// set and replace are JSON patches in CEL. They differ for an item of a list, which set would insert.
func set(path, value string) string     { return jsonPatch("add", path, value) }
func replace(path, value string) string { return jsonPatch("replace", path, value) }

func jsonPatch(operation, path, value string) string {
	return fmt.Sprintf("JSONPatch{op: '%s', path: '%s', value: %s }", operation, path, value)
}

// awaitCanary learns that the API server has loaded a change to the policies, from a later change whose effect can be tried.
func awaitCanary(inForce bool) action {
	return func(ctx context.Context, t *target) error {
		canary := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "canary-" + t.id}}
		return setup.Until(ctx, "the API server to load its policies", func(ctx context.Context) bool {
			admitted, err := t.Client.CoreV1().ConfigMaps("default").Create(ctx, canary, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			return err == nil && (len(admitted.Data) > 0) == inForce
		})
	}
}

// reference names one object.
type reference struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

var (
	daemonSets = schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "daemonsets"}
	metalLB    = schema.GroupVersion{Group: "metallb.io", Version: "v1beta1"}

	linuxFlannel   = reference{daemonSets, "kube-flannel", "kube-flannel-ds"}
	windowsFlannel = reference{daemonSets, "kube-flannel", "kube-flannel-ds-windows-amd64"}
	flannelConfig  = reference{corev1.SchemeGroupVersion.WithResource("configmaps"), "kube-flannel", "kube-flannel-cfg"}
	speakers       = reference{daemonSets, "metallb-system", "speaker"}
	addressPool    = reference{metalLB.WithResource("ipaddresspools"), "metallb-system", "hybrid-e2e"}
	advertisement  = reference{metalLB.WithResource("l2advertisements"), "metallb-system", "hybrid-e2e"}
)

func node(name string) reference {
	return reference{corev1.SchemeGroupVersion.WithResource("nodes"), "", name}
}

// patch merges a template into the object, by its lists' keys where the object's kind has them.
func (r reference) patch(text string) action {
	return func(ctx context.Context, t *target) error {
		kind := types.StrategicMergePatchType
		if strings.Contains(r.resource.Group, ".") {
			kind = types.MergePatchType
		}
		patch, err := t.render(ctx, "", text)
		if err == nil {
			_, err = t.Dynamic.Resource(r.resource).Namespace(r.namespace).Patch(ctx, r.name, kind, []byte(patch), metav1.PatchOptions{})
		}
		if err != nil {
			return fmt.Errorf("patching %s %s: %w", r.resource.Resource, r.name, err)
		}
		return nil
	}
}

// pods are those of one add-on.
type pods struct{ namespace, labels string }

var (
	flannelPods      = pods{"kube-flannel", "tier=node"}
	linuxFlannelPods = pods{"kube-flannel", "app=flannel"}
	kubeProxyPods    = pods{"kube-system", "k8s-app in (kube-proxy, kube-proxy-windows)"}
	speakerPods      = pods{"metallb-system", "component=speaker"}
	calicoPods       = pods{"kube-system", "k8s-app=calico-node-windows"}
)

func (p pods) on(node string) metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: p.labels, FieldSelector: "spec.nodeName=" + node}
}

// await waits until the pods of each node are as wanted.
func (p pods) await(selected selection, wanted func([]corev1.Pod) bool) action {
	return onEach(selected, func(ctx context.Context, t *target, node string) error {
		return setup.Until(ctx, fmt.Sprintf("the pods %s of %s on %s", p.labels, p.namespace, node), func(ctx context.Context) bool {
			list, err := t.Client.CoreV1().Pods(p.namespace).List(ctx, p.on(node))
			return err == nil && wanted(list.Items)
		})
	})
}

// restart returns when each node's pod has been replaced by a ready one.
func (p pods) restart(selected selection) action {
	return inOrder(p.remove(selected), p.await(selected, someReady))
}

func (p pods) remove(selected selection) action {
	return onEach(selected, func(ctx context.Context, t *target, node string) error {
		return t.Client.CoreV1().Pods(p.namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, p.on(node))
	})
}

func pullFailed(pods []corev1.Pod) bool {
	return len(pods) > 0 && slices.ContainsFunc(pods[0].Status.InitContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.State.Waiting != nil && strings.Contains(status.State.Waiting.Reason, "ImagePull")
	})
}

func someReady(pods []corev1.Pod) bool {
	return slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		return !cluster.PodEnded(&pod) && cluster.PodReady(&pod)
	})
}

func none(pods []corev1.Pod) bool { return len(pods) == 0 }

func awaitNodes(ctx context.Context, t *target) error {
	return setup.AwaitNodes(ctx, t.Cluster, t.shape)
}
