package cluster

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// KubeProxy is the name of the one network agent that is no CNI.
const KubeProxy = "kube-proxy"

// hostProcessBaseImage is empty: a script in such a container runs programs of the node.
const hostProcessBaseImage = "host-process-containers-base-image"

// knownAgent has the exact names that its project and the distributions give to its DaemonSets, the end of its
// images' repositories, which mirrors keep, and the names of its main containers.
type knownAgent struct {
	name                        string
	daemonSet, image, container *regexp.Regexp
}

func agent(name, daemonSet, image, container string) knownAgent {
	const platform = `(?:-(?:ds|windows|win|linux|amd64|arm64|arm|hostprocess|ltsc\d+|\d{4}))*`
	return knownAgent{
		name:      name,
		daemonSet: regexp.MustCompile(`^(?:` + daemonSet + `)` + platform + `$`),
		image:     regexp.MustCompile(`(?:^|[/-])(?:` + image + `)` + platform + `$`),
		container: regexp.MustCompile(container),
	}
}

// knownAgents lists a CNI that bundles or chains onto another before that one.
var knownAgents = []knownAgent{
	agent("canal", `(?:rke2-)?canal`, `calico[/-]node|hardened-calico`, `^calico-node$`),
	agent("calico", `calico-node`, `calico[/-](?:node|windows)|hardened-calico|tigera/(?:cnx-)?node`, `^(calico-node|calico-node-startup|node)$`),
	agent("antrea", `antrea-agent`, `antrea(?:-agent)?(?:-ubuntu|-ubi|-debian)?`, `^antrea-agent$`),
	agent("cilium", `cilium|anetd`, `cilium(?:-ci|-distroless)?`, `^cilium-agent$`),
	agent("flannel", `(?:kube-)?flannel`, `flannel`, `flannel`),
	agent("ovn-kubernetes", `ovnkube-node`, `ovn-kube(?:rnetes|-\w+)?|ovn-daemonset(?:-\w+)?`, `^ovnkube-(node|controller)$`),
	agent("azure-cni", `azure-cns`, `azure-cns`, `^cns-container$`),
	agent("aws-vpc-cni", `aws-node`, `amazon-k8s-cni`, `^aws-node$`),
	agent("kindnet", `kindnet`, `kindnetd?`, `^kindnet-cni$`),
	agent("weave", `weave-net`, `weave-kube`, `^weave$`),
	agent("kube-router", `kube-router`, `kube-router`, `^kube-router$`),
	agent(KubeProxy, `(?:windows-|openshift-)?kube-proxy`, `kube-proxy`, `^kube-proxy`),
}

// NetworkAgent is the CNI's agent or kube-proxy. The zero value stands for any other workload.
type NetworkAgent struct {
	// Name is that of the CNI, or KubeProxy.
	Name string
	// ByImage is false if only the DaemonSet's name tells, as it does after a rollout to a wrong image.
	ByImage bool
}

// AgentOfDaemonSet recognises an agent by the name and the pod template of its DaemonSet.
func AgentOfDaemonSet(name string, spec *corev1.PodSpec) NetworkAgent {
	if !spec.HostNetwork {
		return NetworkAgent{}
	}
	runs := func(matches func(repository string) bool) bool {
		return slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return matches(repositoryOf(c.Image)) })
	}
	for _, known := range knownAgents {
		if known.daemonSet.MatchString(name) {
			return NetworkAgent{known.name, runs(func(repository string) bool {
				return known.image.MatchString(repository) || strings.HasSuffix(repository, hostProcessBaseImage)
			})}
		}
	}
	// Canal has no image of its own. The tools that ship in an agent's image have other names for their containers.
	for _, known := range knownAgents[1:] {
		if slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool {
			return known.image.MatchString(repositoryOf(c.Image)) && known.container.MatchString(c.Name)
		}) {
			return NetworkAgent{known.name, true}
		}
	}
	return NetworkAgent{}
}

// AgentOfPod recognises an agent's pod, which belongs to a DaemonSet or is a static pod.
func AgentOfPod(pod *corev1.Pod) NetworkAgent {
	for _, owner := range pod.OwnerReferences {
		switch owner.Kind {
		case "DaemonSet":
			return AgentOfDaemonSet(owner.Name, &pod.Spec)
		case "Node":
			return AgentOfDaemonSet(strings.TrimSuffix(pod.Name, "-"+owner.Name), &pod.Spec)
		}
	}
	return NetworkAgent{}
}

// DaemonSetOf returns the pod's DaemonSet, or nil.
func DaemonSetOf(pod *corev1.Pod) *metav1.OwnerReference {
	if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == "DaemonSet" {
		return owner
	}
	return nil
}

func repositoryOf(image string) string {
	name, _, _ := strings.Cut(image, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		return name[:colon]
	}
	return name
}
