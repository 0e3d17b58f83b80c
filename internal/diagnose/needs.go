package diagnose

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// Needs is what rules read besides lists of objects. It depends on what those lists hold.
type Needs struct {
	ConfigMaps []Ref
	// AccessReviews are questions: Allowed is not yet set.
	AccessReviews []AccessReview
	// Logs have no lines yet. The most telling come first, so a collector may stop early.
	Logs []Log
}

// Needs says what else to collect, once the objects are in.
func (s *Snapshot) Needs() Needs {
	v := newView(s)
	return Needs{ConfigMaps: v.neededConfigMaps(), AccessReviews: v.neededReviews(), Logs: v.neededLogs()}
}

func (v *view) neededConfigMaps() []Ref {
	var refs []Ref
	need := func(namespace, name string) {
		if ref := (Ref{ConfigMaps, namespace, name}); !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	need("kube-system", kubeadmConfig)
	need("kube-system", flannelConfig)
	need("kube-flannel", flannelConfig)
	need("kube-system", "aws-auth")
	need("kube-system", "amazon-vpc-cni")
	if len(v.custom(calicoInstallations)) > 0 {
		need(v.operatorNamespace(), calicoEndpointConfig)
	}
	for _, set := range v.daemonSetsOf(calicoNode, flannel, antreaAgent, kubeProxy) {
		for _, name := range configMapsUsedBy(&set.Spec.Template.Spec) {
			need(set.Namespace, name)
		}
	}
	return refs
}

// configMapsUsedBy leaves out trust bundles, which are large and say nothing.
func configMapsUsedBy(spec *corev1.PodSpec) []string {
	var names []string
	for _, volume := range spec.Volumes {
		if volume.ConfigMap != nil {
			names = append(names, volume.ConfigMap.Name)
		}
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, source := range container.EnvFrom {
			if source.ConfigMapRef != nil {
				names = append(names, source.ConfigMapRef.Name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "-ca") || strings.Contains(name, "ca-bundle") })
}

func (v *view) neededReviews() []AccessReview {
	var reviews []AccessReview
	type question struct {
		namespace, account string
		access             authorizationv1.ResourceAttributes
	}
	asked := map[question]bool{}
	ask := func(namespace string, spec *corev1.PodSpec, access authorizationv1.ResourceAttributes) {
		if q := (question{namespace, serviceAccount(spec), access}); !asked[q] {
			asked[q] = true
			reviews = append(reviews, AccessReview{Namespace: namespace, ServiceAccount: q.account, Access: access})
		}
	}
	for _, set := range v.calicoWindowsSets() {
		for _, access := range v.calicoAccess() {
			ask(set.Namespace, &set.Spec.Template.Spec, access)
		}
	}
	namespace, ofPlugin := v.calicoPluginAccess()
	for _, access := range ofPlugin {
		ask(namespace, &corev1.PodSpec{ServiceAccountName: calicoPluginAccount}, access)
	}
	for i := range v.Deployments {
		deployment := &v.Deployments[i]
		if !shortOfPods(deployment) {
			continue
		}
		for _, options := range cluster.WindowsOptions(&deployment.Spec.Template.Spec) {
			if name := options.GMSACredentialSpecName; name != nil {
				ask(deployment.Namespace, &deployment.Spec.Template.Spec, authorizationv1.ResourceAttributes{
					Namespace: deployment.Namespace, Verb: "use", Group: gmsaGroup, Resource: gmsaResource, Name: *name,
				})
			}
		}
	}
	return reviews
}

func shortOfPods(deployment *appsv1.Deployment) bool {
	return deployment.Spec.Replicas == nil || deployment.Status.UpdatedReplicas < *deployment.Spec.Replicas
}

func serviceAccount(spec *corev1.PodSpec) string { return cmp.Or(spec.ServiceAccountName, "default") }

func (v *view) neededLogs() []Log {
	type wanted struct {
		log     Log
		urgency int
	}
	var all []wanted
	for i := range v.Pods {
		pod := &v.Pods[i]
		if !v.readsLogOf(pod) {
			continue
		}
		urgency := 0
		for weight, applies := range []bool{v.isWindows(pod.Spec.NodeName), v.troubled[pod.Spec.NodeName], !cluster.PodReady(pod)} {
			if applies {
				urgency += 1 << weight
			}
		}
		for _, status := range cluster.ContainerStatuses(pod) {
			log := Log{Source: "log of pod " + fullName(&pod.ObjectMeta), Node: pod.Spec.NodeName, Namespace: pod.Namespace, Pod: pod.Name, Container: status.Name}
			if len(pod.Spec.Containers)+len(pod.Spec.InitContainers) > 1 {
				log.Source += ", container " + status.Name
			}
			if status.State.Running != nil || status.State.Terminated != nil && !cluster.PodReady(pod) {
				all = append(all, wanted{log, urgency})
			}
			if status.LastTerminationState.Terminated != nil && !status.Ready {
				log.Previous, log.Source = true, "previous "+log.Source
				all = append(all, wanted{log, urgency})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b wanted) int { return b.urgency - a.urgency })
	logs := make([]Log, len(all))
	for i := range all {
		logs[i] = all[i].log
	}
	return logs
}

// readsLogOf keeps to the network's own pods, the run's, and HostProcess pods that fail: never an application's log.
func (v *view) readsLogOf(pod *corev1.Pod) bool {
	if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || v.ofAnotherRun(pod.Namespace) {
		return false
	}
	switch componentOfPod(pod) {
	case "":
		return !cluster.PodReady(pod) && (pod.Labels[cluster.RunLabel] != "" || cluster.IsHostProcess(&pod.Spec))
	case clusterDNS, cniInstaller:
		return !cluster.PodReady(pod)
	default:
		return true
	}
}
