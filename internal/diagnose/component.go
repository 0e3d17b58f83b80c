package diagnose

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// component is a part of the cluster's network. It is empty for any other workload.
type component string

const (
	kubeProxy         component = "kube-proxy"
	calicoNode        component = "calico-node"
	flannel           component = "flannel"
	antreaAgent       component = "antrea-agent"
	otherCNI          component = "cni"
	cloudNodeManager  component = "cloud-node-manager"
	metalLBSpeaker    component = "metallb-speaker"
	metalLBController component = "metallb-controller"
	cniInstaller      component = "cni-installer"
	clusterDNS        component = "cluster-dns"
)

// componentNames maps the start of a workload's name to what it is. The first match wins.
var componentNames = []struct {
	prefix string
	is     component
}{
	{"kube-proxy", kubeProxy}, {"windows-kube-proxy", kubeProxy},
	{"calico-node", calicoNode},
	{"kube-flannel", flannel}, {"flannel", flannel},
	{"antrea-agent", antreaAgent},
	{"cilium-operator", ""}, {"cilium-envoy", ""},
	{"canal", otherCNI}, {"rke2-canal", otherCNI}, {"cilium", otherCNI}, {"aws-node-termination", ""}, {"aws-node", otherCNI},
	{"azure-cns", otherCNI}, {"ovnkube-node", otherCNI}, {"weave-net", otherCNI}, {"kindnet", otherCNI}, {"kube-router", otherCNI},
	{"cloud-node-manager", cloudNodeManager},
	{"tigera-operator", cniInstaller}, {"helm-install-rke2-calico", cniInstaller}, {"helm-install-rke2-canal", cniInstaller},
	{"helm-install-rke2-cilium", cniInstaller}, {"helm-install-rke2-flannel", cniInstaller},
	{"coredns-autoscaler", ""}, {"coredns", clusterDNS}, {"rke2-coredns-rke2-coredns-autoscaler", ""}, {"rke2-coredns", clusterDNS},
}

// componentOf recognises a pod, or the DaemonSet or Deployment that makes it.
func componentOf(meta *metav1.ObjectMeta) component {
	if meta.Labels["app"] == "metallb" || meta.Labels["app.kubernetes.io/name"] == "metallb" || meta.Namespace == "metallb-system" {
		switch role := meta.Labels["component"] + meta.Labels["app.kubernetes.io/component"] + meta.Name; {
		case strings.Contains(role, "speaker"):
			return metalLBSpeaker
		case strings.Contains(role, "controller"):
			return metalLBController
		}
	}
	for _, known := range componentNames {
		if rest, ok := strings.CutPrefix(meta.Name, known.prefix); ok && (rest == "" || rest[0] == '-') {
			if (known.is.isCNI() || known.is == kubeProxy) && !runsPerNode(meta) {
				return ""
			}
			return known.is
		}
	}
	return ""
}

// runsPerNode is false for the pod of an application that only has a name like an agent's.
func runsPerNode(meta *metav1.ObjectMeta) bool {
	return !slices.ContainsFunc(meta.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.Kind == "ReplicaSet" || owner.Kind == "StatefulSet" || owner.Kind == "Job"
	})
}

func (c component) isCNI() bool {
	return c == calicoNode || c == flannel || c == antreaAgent || c == otherCNI
}

// IsNodeNetwork tells whether a pod or DaemonSet is the CNI's agent or kube-proxy.
func IsNodeNetwork(meta *metav1.ObjectMeta) bool {
	c := componentOf(meta)
	return c.isCNI() || c == kubeProxy
}

// IsNetworkComponent tells whether rules read the configuration of a pod, DaemonSet or Deployment, and not only its state.
func IsNetworkComponent(meta *metav1.ObjectMeta) bool { return componentOf(meta) != "" }

func isHostProcess(spec *corev1.PodSpec) bool {
	for _, options := range windowsOptions(spec) {
		if options.HostProcess != nil && *options.HostProcess {
			return true
		}
	}
	return false
}

func windowsOptions(spec *corev1.PodSpec) []*corev1.WindowsSecurityContextOptions {
	var all []*corev1.WindowsSecurityContextOptions
	if spec.SecurityContext != nil && spec.SecurityContext.WindowsOptions != nil {
		all = append(all, spec.SecurityContext.WindowsOptions)
	}
	for i := range spec.Containers {
		if context := spec.Containers[i].SecurityContext; context != nil && context.WindowsOptions != nil {
			all = append(all, context.WindowsOptions)
		}
	}
	return all
}

var osLabels = []string{corev1.LabelOSStable, "beta.kubernetes.io/os"}

// selectsOS tells whether a selector or a required affinity keeps the pod to some operating system.
func selectsOS(spec *corev1.PodSpec) bool {
	for _, label := range osLabels {
		if spec.NodeSelector[label] != "" {
			return true
		}
	}
	// Terms are alternatives, so one that is silent about the OS admits any.
	terms := requiredTerms(spec)
	for _, term := range terms {
		if len(osRequirements(term)) == 0 {
			return false
		}
	}
	return len(terms) > 0
}

// meantForWindows tells whether anything in the spec shows that its author had Windows in mind.
func meantForWindows(spec *corev1.PodSpec) bool {
	if spec.OS != nil {
		return spec.OS.Name == corev1.Windows
	}
	for _, label := range osLabels {
		if spec.NodeSelector[label] == string(corev1.Windows) {
			return true
		}
	}
	for _, term := range requiredTerms(spec) {
		for _, requirement := range osRequirements(term) {
			for _, value := range requirement.Values {
				if (requirement.Operator == corev1.NodeSelectorOpIn) == (value == string(corev1.Windows)) {
					return true
				}
			}
		}
	}
	for i := range spec.Containers {
		if imageIsForWindows(spec.Containers[i].Image) {
			return true
		}
	}
	return spec.NodeSelector[corev1.LabelWindowsBuild] != "" || len(windowsOptions(spec)) > 0
}

func imageIsForWindows(image string) bool {
	for _, word := range []string{"windows", "nanoserver", "servercore", "ltsc20", "hostprocess"} {
		if strings.Contains(image, word) {
			return true
		}
	}
	return false
}

func requiredTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil || spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
}

func osRequirements(term corev1.NodeSelectorTerm) []corev1.NodeSelectorRequirement {
	var found []corev1.NodeSelectorRequirement
	for _, requirement := range term.MatchExpressions {
		if (requirement.Key == osLabels[0] || requirement.Key == osLabels[1]) && len(requirement.Values) > 0 {
			found = append(found, requirement)
		}
	}
	return found
}

func hasSandbox(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReadyToStartContainers && condition.Status == corev1.ConditionTrue {
			return true
		}
	}
	if cluster.PodReady(pod) || !pod.Spec.HostNetwork && pod.Status.PodIP != "" {
		return true
	}
	for _, status := range containerStatuses(pod) {
		// A pull is tried only once the sandbox stands.
		if waiting := status.State.Waiting; status.State.Running != nil || waiting != nil && isPullFailure(waiting.Reason) {
			return true
		}
	}
	return false
}

func isPullFailure(reason string) bool {
	return reason == "ErrImagePull" || reason == "ImagePullBackOff" || reason == "InvalidImageName" || reason == "ErrImageNeverPull"
}

func containerStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	if len(pod.Status.InitContainerStatuses) == 0 {
		return pod.Status.ContainerStatuses
	}
	return append(append([]corev1.ContainerStatus(nil), pod.Status.InitContainerStatuses...), pod.Status.ContainerStatuses...)
}
