package collect

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
)

// unnamed stands for the namespace and the name of another tenant's object.
const unnamed = "(omitted)"

// namespaceMention finds a namespace as logs and events write it: NS/name, namespace="NS", name.NS.svc, or Calico's
// profile kns.NS and endpoint ID NS.name.
var namespaceMention = regexp.MustCompile(`(?i)(?:^|[^\w./-]|/namespaces/)([a-z0-9][a-z0-9-]*)/[a-z0-9][\w.-]*` +
	`|(?:namespace|\bns|\bkns|\bksa|workload)\W{1,5}([a-z0-9][a-z0-9-]*)|[\w-]+\.([a-z0-9-]+)\.svc\b|[\w-]+_([a-z0-9-]+)[_(]|"/([a-z0-9-]+)"`)

// clusterWideReconcile is how MetalLB names every namespace, also one of which the snapshot has no object.
var clusterWideReconcile = regexp.MustCompile(`"(?:start|end) reconcile": ?"/`)

// tenantFilter keeps a run's snapshot to the run's own namespaces and the network's components. A run's files often
// become public, and no redaction can know what an application's names, events and errors give away.
type tenantFilter struct {
	runNamespace, nameSuffix string
	// tenants are the namespaces from which something was left out.
	tenants map[string]bool
}

func (f *tenantFilter) isOwn(namespace, name string) bool {
	if f.nameSuffix != "" {
		return namespace == f.runNamespace && strings.Contains(name, f.nameSuffix)
	}
	return namespace == f.runNamespace || strings.HasPrefix(namespace, f.runNamespace+"-")
}

func (f *tenantFilter) isOpen(namespace, name string) bool {
	return namespace == "" || f.isOwn(namespace, name) || cluster.IsSystemNamespace(namespace)
}

// omits also notes the namespace, so that mentions of it can be found later.
func (f *tenantFilter) omits(meta *metav1.ObjectMeta, partOfNetwork bool) bool {
	if partOfNetwork || f.isOpen(meta.Namespace, meta.Name) {
		return false
	}
	f.tenants[meta.Namespace] = true
	return true
}

// isAddOn knows the add-ons that are often installed in a namespace of another name. A tenant may run a CoreDNS of its own.
func isAddOn(meta *metav1.ObjectMeta) bool {
	return meta.Labels["app"] == "metallb" || meta.Labels["app.kubernetes.io/name"] == "metallb" || meta.Labels["k8s-app"] == "tigera-operator"
}

func isAPIServer(namespace, service string) bool {
	return namespace == metav1.NamespaceDefault && service == "kubernetes"
}

func (f *tenantFilter) dropObjects(s *diagnose.Snapshot) {
	f.dropPods(s)
	s.DaemonSets = slices.DeleteFunc(s.DaemonSets, func(set appsv1.DaemonSet) bool {
		return f.omits(&set.ObjectMeta, isAddOn(&set.ObjectMeta) || cluster.AgentOfDaemonSet(set.Name, &set.Spec.Template.Spec).Name != "")
	})
	s.Deployments = slices.DeleteFunc(s.Deployments, func(d appsv1.Deployment) bool { return f.omits(&d.ObjectMeta, isAddOn(&d.ObjectMeta)) })
	services := len(s.Services)
	s.Services = slices.DeleteFunc(s.Services, func(service corev1.Service) bool {
		return f.omits(&service.ObjectMeta, isAPIServer(service.Namespace, service.Name))
	})
	s.Omitted.Services = services - len(s.Services)
	s.EndpointSlices = slices.DeleteFunc(s.EndpointSlices, func(slice discoveryv1.EndpointSlice) bool {
		return f.omits(&slice.ObjectMeta, isAPIServer(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName]))
	})
	s.Ingresses = slices.DeleteFunc(s.Ingresses, func(i networkingv1.Ingress) bool { return f.omits(&i.ObjectMeta, false) })
	s.NetworkPolicies = slices.DeleteFunc(s.NetworkPolicies, func(policy networkingv1.NetworkPolicy) bool {
		// One that selects every pod of the run's namespace bears on the run, whoever made it.
		return f.omits(&policy.ObjectMeta, policy.Namespace == f.runNamespace && policy.Spec.PodSelector.Size() == 0)
	})
	s.Custom = slices.DeleteFunc(s.Custom, func(object diagnose.CustomObject) bool {
		// MetalLB keeps an object in its own namespace for each Service that it announces.
		var status struct{ ServiceNamespace, ServiceName string }
		_ = json.Unmarshal(object.Status, &status)
		return !f.isOpen(status.ServiceNamespace, status.ServiceName) || f.omits(&object.ObjectMeta, strings.HasPrefix(object.APIVersion, "metallb.io/"))
	})
	f.dropEvents(s)
}

// dropPods leaves a pod with no name in place of one that holds the address of a pod that is kept.
func (f *tenantFilter) dropPods(s *diagnose.Snapshot) {
	var kept, omitted []corev1.Pod
	addresses := map[string]bool{}
	for _, pod := range s.Pods {
		holdsAddress := pod.Status.PodIP != "" && !pod.Spec.HostNetwork && !cluster.PodEnded(&pod)
		switch {
		case !f.omits(&pod.ObjectMeta, isAddOn(&pod.ObjectMeta) || cluster.AgentOfPod(&pod).Name != ""):
			kept, addresses[pod.Status.PodIP] = append(kept, pod), holdsAddress || addresses[pod.Status.PodIP]
		case holdsAddress:
			omitted = append(omitted, pod)
		}
	}
	s.Omitted.PodAddresses = map[string]int{}
	for _, pod := range omitted {
		if !addresses[pod.Status.PodIP] || !cluster.PodReady(&pod) {
			s.Omitted.PodAddresses[pod.Spec.NodeName]++
			continue
		}
		kept = append(kept, corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: unnamed, Name: unnamed}, Spec: corev1.PodSpec{NodeName: pod.Spec.NodeName},
			Status: corev1.PodStatus{
				Phase: corev1.PodRunning, PodIP: pod.Status.PodIP,
				Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			},
		})
	}
	s.Pods = kept
}

// dropEvents keeps those of nodes, of the run, and of what is left of the network. Even in kube-system, the event of
// any other pod's probe may quote its output.
func (f *tenantFilter) dropEvents(s *diagnose.Snapshot) {
	type subject struct{ kind, namespace, name string }
	ofNetwork := map[subject]bool{}
	for _, pod := range s.Pods {
		ofNetwork[subject{"Pod", pod.Namespace, pod.Name}] = diagnose.IsNetworkPod(&pod) || pod.Spec.HostNetwork && cluster.DaemonSetOf(&pod) != nil
	}
	for _, set := range s.DaemonSets {
		ofNetwork[subject{"DaemonSet", set.Namespace, set.Name}] = true
	}
	s.Events = slices.DeleteFunc(s.Events, func(event corev1.Event) bool {
		about := event.InvolvedObject
		if about.Kind == "Node" || f.isOwn(about.Namespace, about.Name) || ofNetwork[subject{about.Kind, about.Namespace, about.Name}] {
			return false
		}
		f.omits(&metav1.ObjectMeta{Namespace: about.Namespace}, false)
		return about.Kind == "Pod" || !cluster.IsSystemNamespace(about.Namespace)
	})
}

// dropMentions removes the log lines that are about another tenant's objects, and their names from the events that are kept.
func (f *tenantFilter) dropMentions(s *diagnose.Snapshot) {
	for i := range s.Logs {
		s.Logs[i].Lines = slices.DeleteFunc(s.Logs[i].Lines, func(line diagnose.LogLine) bool {
			return clusterWideReconcile.MatchString(line.Text) ||
				slices.ContainsFunc(namespaceMention.FindAllStringSubmatch(line.Text, -1), func(match []string) bool { return f.isTenants(match, line.Text) })
		})
	}
	for i := range s.Events {
		s.Events[i].Message = namespaceMention.ReplaceAllStringFunc(s.Events[i].Message, func(mention string) string {
			if f.isTenants(namespaceMention.FindStringSubmatch(mention), s.Events[i].InvolvedObject.Name) {
				return " " + unnamed
			}
			return mention
		})
	}
}

// isTenants takes a mention of a shared namespace for the run's if the subject names one of its objects.
func (f *tenantFilter) isTenants(match []string, subject string) bool {
	return len(match) > 0 && !strings.Contains(match[0], "default/kubernetes") && !strings.Contains(match[0], "kubernetes.default.svc") &&
		slices.ContainsFunc(match[1:], func(namespace string) bool { return f.tenants[namespace] && !f.isOwn(namespace, subject) })
}
