// Package components reads how a cluster's network is set up, for the report of every run.
package components

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// calicoKinds hold the settings that Calico keeps outside its ConfigMap.
var calicoKinds = []struct{ group, plural, kind string }{
	{"crd.projectcalico.org", "ippools", "IPPool"}, {"crd.projectcalico.org", "ipamconfigs", "IPAMConfig"},
	{"crd.projectcalico.org", "felixconfigurations", "FelixConfiguration"}, {"operator.tigera.io", "installations", "Installation"},
}

type reader struct {
	*cluster.Cluster
	// classNamespaces are those into which Helm installed an IngressClass's controller.
	classNamespaces []string
	found           []result.Component
	unread          []string
}

// Read only describes, so it never fails: it returns what it could read, and the kinds that it could not.
func Read(ctx context.Context, c *cluster.Cluster) (found []result.Component, unreadKinds []string) {
	r := &reader{Cluster: c}
	if classes, err := c.Client.NetworkingV1().IngressClasses().List(ctx, metav1.ListOptions{}); err == nil {
		for _, class := range classes.Items {
			r.classNamespaces = append(r.classNamespaces, class.Annotations["meta.helm.sh/release-namespace"])
		}
	}
	if sets, err := c.Client.AppsV1().DaemonSets("").List(ctx, metav1.ListOptions{}); r.couldRead("DaemonSet", err) {
		for _, set := range sets.Items {
			r.addWorkload(ctx, "DaemonSet", set.ObjectMeta, &set.Status.DesiredNumberScheduled, set.Spec.Template.Spec)
		}
	}
	if deployments, err := c.Client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{}); r.couldRead("Deployment", err) {
		for _, deployment := range deployments.Items {
			r.addWorkload(ctx, "Deployment", deployment.ObjectMeta, deployment.Spec.Replicas, deployment.Spec.Template.Spec)
		}
	}
	if !slices.ContainsFunc(r.found, func(c result.Component) bool { return c.Role == result.RoleKubeProxy }) {
		r.addStaticKubeProxy(ctx)
	}
	if slices.ContainsFunc(r.found, func(c result.Component) bool {
		return strings.Contains(c.Name, "calico") || strings.Contains(c.Name, "canal")
	}) {
		r.addCalicoSettings(ctx)
	}
	slices.SortFunc(r.found, func(a, b result.Component) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Title(), b.Title()))
	})
	return r.found, r.unread
}

func (r *reader) couldRead(kind string, err error) bool {
	if err != nil && !apierrors.IsNotFound(err) && !slices.Contains(r.unread, kind) {
		r.unread = append(r.unread, kind)
	}
	return err == nil
}

func (r *reader) addWorkload(ctx context.Context, kind string, meta metav1.ObjectMeta, replicas *int32, pod corev1.PodSpec) {
	role := r.roleOf(meta, &pod)
	if role == "" {
		return
	}
	pod, err := redact.Object(pod)
	if !r.couldRead(kind, err) {
		return
	}
	workload := result.Component{Role: role, Kind: kind, Namespace: meta.Namespace, Name: meta.Name, Replicas: replicas}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		workload.Containers = append(workload.Containers, describeContainer(container, meta.Namespace))
	}
	r.found = append(r.found, workload)
	// The files of DNS servers, load balancers and ingress controllers name tenants' hosts and Services.
	if role == result.RoleCNI || role == result.RoleKubeProxy {
		for _, name := range configMapsOf(&pod) {
			r.addConfigMap(ctx, result.Component{Role: role, Kind: "ConfigMap", Namespace: meta.Namespace, Name: name})
		}
	}
}

// addStaticKubeProxy takes one node's pod for all, as RKE2 and GKE have no DaemonSet for it.
func (r *reader) addStaticKubeProxy(ctx context.Context) {
	pods, err := r.Client.CoreV1().Pods(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{LabelSelector: "component=kube-proxy", Limit: 1})
	if !r.couldRead("Pod", err) || len(pods.Items) == 0 {
		return
	}
	pod := pods.Items[0]
	for _, container := range pod.Spec.Containers {
		for _, words := range [][]string{container.Command, container.Args} {
			for i := range words {
				words[i] = strings.ReplaceAll(words[i], "="+pod.Spec.NodeName, "=$(NODE_NAME)")
			}
		}
	}
	r.addWorkload(ctx, "Pod", metav1.ObjectMeta{Namespace: pod.Namespace, Name: cluster.KubeProxy}, nil, pod.Spec)
}

func configMapsOf(pod *corev1.PodSpec) []string {
	var names []string
	for _, volume := range pod.Volumes {
		if volume.ConfigMap != nil {
			names = append(names, volume.ConfigMap.Name)
		}
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
				names = append(names, from.ConfigMapKeyRef.Name)
			}
		}
		for _, source := range container.EnvFrom {
			if source.ConfigMapRef != nil {
				names = append(names, source.ConfigMapRef.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (r *reader) addConfigMap(ctx context.Context, component result.Component) {
	if slices.ContainsFunc(r.found, func(c result.Component) bool { return c.Title() == component.Title() }) {
		return
	}
	configMap, err := r.Client.CoreV1().ConfigMaps(component.Namespace).Get(ctx, component.Name, metav1.GetOptions{})
	if err == nil {
		configMap, err = redact.Object(configMap)
	}
	if r.couldRead(component.Kind, err) {
		component.Settings = settingsOf(configMap.Data, component.Namespace)
		r.found = append(r.found, component)
	}
}

func (r *reader) addCalicoSettings(ctx context.Context) {
	for _, custom := range calicoKinds {
		list, err := r.Dynamic.Resource(schema.GroupVersionResource{Group: custom.group, Version: "v1", Resource: custom.plural}).List(ctx, metav1.ListOptions{})
		if !r.couldRead(custom.kind, err) {
			continue
		}
		for _, object := range list.Items {
			// Felix's settings for single nodes would put their names among the settings.
			if strings.HasPrefix(object.GetName(), "node.") {
				continue
			}
			if settings, err := settingsOfSpec(object); r.couldRead(custom.kind, err) {
				r.found = append(r.found, result.Component{Role: result.RoleCNI, Kind: custom.kind, Name: object.GetName(), Settings: settings})
			}
		}
	}
}
