package setup

import (
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/images"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
)

// ServicesNode runs every add-on that has one pod, so that a fault on another node has the same effect each time.
const ServicesNode = "linux-1"

// maxRestarts ends the wait for a crashing add-on within half a minute. None of the lab's restarts as it starts.
const maxRestarts = 2

type addonBuilder func(layout.Dir, layout.Shape) (*addons.Addon, error)

func buildAll(dir layout.Dir, shape layout.Shape, builders ...addonBuilder) (all []*addons.Addon, err error) {
	for _, build := range builders {
		addon, err := build(dir, shape)
		if err != nil {
			return nil, err
		}
		all = append(all, addon)
	}
	return all, nil
}

// CNI returns the lab's CNI, from the given manifest or else from the one in its source.
func CNI(dir layout.Dir, shape layout.Shape, manifest []byte) (addon *addons.Addon, err error) {
	stock, build := programs.FlannelManifest, flannel
	if shape.HasCalico() {
		stock, build = programs.CalicoManifest, calico
	}
	isStock := manifest == nil
	if isStock {
		if manifest, err = stock.Read(dir); err != nil {
			return nil, err
		}
	}
	if addon, err = build(manifest, shape); err != nil {
		return nil, err
	}
	if isStock && !shape.HasCalico() {
		// A release's source may still name the image of the release before.
		addon.ReplaceImages(map[string]string{images.Flannel("any"): images.Flannel(shape.FlannelVersion)})
	}
	addon.Name, addon.MaxRestarts = shape.CNI(), maxRestarts
	return addon, nil
}

func kubeProxy(_ layout.Dir, shape layout.Shape) (*addons.Addon, error) {
	objects, err := ownObjects("kube-proxy.yaml", shape)
	return &addons.Addon{Name: "kube-proxy", Objects: objects}, err
}

func coreDNS(_ layout.Dir, shape layout.Shape) (*addons.Addon, error) {
	objects, err := ownObjects("coredns.yaml", shape)
	if err != nil {
		return nil, err
	}
	addon := &addons.Addon{Name: "CoreDNS", Objects: objects}
	return addon, adapt(addon, func(*corev1.PodSpec) {})
}

func flannel(manifest []byte, shape layout.Shape) (*addons.Addon, error) {
	addon, err := addons.Flannel(manifest, addons.FlannelOptions{Pods: netip.MustParsePrefix(layout.PodCIDR), NFTables: true})
	if err != nil {
		return nil, err
	}
	windows, err := ownObjects("flannel-windows.yaml", shape)
	if err != nil {
		return nil, err
	}
	addon.Objects = append(addon.Objects, windows...)
	addon.ReplaceImages(map[string]string{images.FlannelCNIPlugin: images.FlannelCNIPlugin})
	return addon, adapt(addon, func(pod *corev1.PodSpec) {
		// Through the Service, Flannel would race with kube-proxy and lose half a minute.
		pod.Containers[0].Env = append(pod.Containers[0].Env,
			corev1.EnvVar{Name: "KUBERNETES_SERVICE_HOST", Value: layout.ControlPlaneIP},
			corev1.EnvVar{Name: "KUBERNETES_SERVICE_PORT", Value: layout.APIPort})
	})
}

func metalLB(dir layout.Dir, shape layout.Shape) (*addons.Addon, error) {
	manifest, err := programs.MetalLBManifest.Read(dir)
	if err != nil {
		return nil, err
	}
	addon, err := addons.MetalLB(manifest, layout.BalancerPool)
	if err != nil {
		return nil, err
	}
	secret, err := ownObjects("memberlist.yaml", shape)
	if err != nil {
		return nil, err
	}
	// The control plane is not on a node, so it has no route to a webhook in a pod.
	addon.Objects = slices.DeleteFunc(addon.Objects, func(o *unstructured.Unstructured) bool {
		return o.GetKind() == "ValidatingWebhookConfiguration" || o.GetKind() == "Service"
	})
	addon.Objects = slices.Insert(addon.Objects, 1, secret...)
	addon.ReplaceImages(map[string]string{images.MetalLBSpeaker: images.MetalLBSpeaker, images.MetalLBControl: images.MetalLBControl})
	return addon, adapt(addon, func(pod *corev1.PodSpec) {
		if container := &pod.Containers[0]; container.Name == "controller" {
			container.Args = append(container.Args, "--webhook-mode=disabled")
		}
	})
}

func traefik(layout.Dir, layout.Shape) (*addons.Addon, error) {
	addon, err := addons.Traefik("v"+programs.TraefikVersion, true)
	if err != nil {
		return nil, err
	}
	return addon, adapt(addon, func(pod *corev1.PodSpec) {
		pod.Containers[0].Args = append(pod.Containers[0].Args, "--providers.providersthrottleduration=100ms", "--providers.kubernetesgateway.throttleduration=300ms")
		// It reloads at each change of any Service. With the least share of a busy machine, new routes would come late.
		pod.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m")}
	})
}

// adapt fits an add-on's pods to a small, shared machine on which every second counts, and then applies change.
func adapt(addon *addons.Addon, change func(*corev1.PodSpec)) error {
	return editPods(addon, func(kind string, pod *corev1.PodSpec) {
		if kind == "Deployment" {
			pod.NodeSelector[corev1.LabelHostname] = ServicesNode
		}
		pod.TerminationGracePeriodSeconds = ptr.To[int64](1)
		for i := range pod.Containers {
			container := &pod.Containers[i]
			// A busy machine must not get a healthy add-on restarted, or taken out of its Service.
			container.LivenessProbe = nil
			if probe := container.ReadinessProbe; probe != nil {
				// A start-up probe ends once it has passed. Readiness probes each second would keep a large lab busy.
				probe.InitialDelaySeconds, probe.PeriodSeconds, probe.TimeoutSeconds, probe.FailureThreshold = 0, 1, 5, 3600
				container.StartupProbe, container.ReadinessProbe = probe, nil
			}
			container.Env = append(container.Env, corev1.EnvVar{Name: "GOMAXPROCS", Value: "1"})
		}
		change(pod)
	})
}

func editPods(addon *addons.Addon, edit func(kind string, pod *corev1.PodSpec)) error {
	for _, object := range addon.Objects {
		fields, found, _ := unstructured.NestedMap(object.Object, "spec", "template", "spec")
		if !found {
			continue
		}
		var pod corev1.PodSpec
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod); err != nil {
			return fmt.Errorf("reading the pod of %s: %w", object.GetName(), err)
		}
		if len(pod.Containers) == 0 {
			return fmt.Errorf("the pod of %s has no container", object.GetName())
		}
		edit(object.GetKind(), &pod)
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&pod)
		if err == nil {
			err = unstructured.SetNestedMap(object.Object, fields, "spec", "template", "spec")
		}
		if err != nil {
			return fmt.Errorf("writing the pod of %s: %w", object.GetName(), err)
		}
	}
	return nil
}
