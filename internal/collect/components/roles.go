package components

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// addOn is known by the end of its image's repository, which a mirror keeps.
type addOn struct {
	role  result.Role
	image *regexp.Regexp
	// namespaces are those in which its makers and the distributions install it.
	namespaces []string
}

func knownAs(role result.Role, repository string, namespaces ...string) addOn {
	return addOn{role, regexp.MustCompile(`(?:^|[/-])(?:` + repository + `)(?:[:@][^/]*)?$`), namespaces}
}

var addOns = []addOn{
	knownAs(result.RoleCNI, `calico[/-](?:typha|kube-controllers)|tigera[/-]operator|antrea-controller(?:-ubuntu|-ubi)?|cilium[/-]operator(?:-\w+)?`),
	knownAs(result.RoleDNS, `coredns|k8s-dns-(?:kube-dns|node-cache)|dns-node-cache`),
	knownAs(result.RoleLoadBalancer, `metallb[/-](?:controller|speaker)`, "metallb"),
	knownAs(result.RoleLoadBalancer, `kube-vip(?:-cloud-provider)?|aws-load-balancer-controller|cloud-controller-manager`),
	knownAs(result.RoleIngress, `ingress-nginx[/-]controller(?:-chroot)?|nginx-ingress(?:-controller)?`, "ingress-nginx", "nginx-ingress", "app-routing-system"),
	knownAs(result.RoleIngress, `traefik`, "traefik", "traefik-system"),
	knownAs(result.RoleIngress, `contour`, "projectcontour"),
	knownAs(result.RoleIngress, `haproxy-ingress|kubernetes-ingress(?:-controller)?`, "haproxy-controller", "ingress-controller", "kong"),
}

// openShiftRoles go by namespace, since OpenShift names its images by digest alone.
var openShiftRoles = map[string]result.Role{
	"openshift-ovn-kubernetes": result.RoleCNI, "openshift-dns": result.RoleDNS, "openshift-ingress": result.RoleIngress,
}

// roleOf returns "" for a workload that is no part of the network, and for a tenant's own copy of an add-on.
func (r *reader) roleOf(meta metav1.ObjectMeta, pod *corev1.PodSpec) result.Role {
	switch agent := cluster.AgentOfDaemonSet(meta.Name, pod); {
	case agent.Name == cluster.KubeProxy:
		return result.RoleKubeProxy
	case agent.Name != "":
		return result.RoleCNI
	case meta.Namespace == metav1.NamespaceSystem && meta.Labels["k8s-app"] == "kube-dns":
		// This also holds after a rollout to a wrong image.
		return result.RoleDNS
	}
	for _, known := range addOns {
		servesCluster := cluster.IsSystemNamespace(meta.Namespace) || slices.Contains(known.namespaces, meta.Namespace) ||
			known.role == result.RoleIngress && slices.Contains(r.classNamespaces, meta.Namespace)
		if servesCluster && slices.ContainsFunc(pod.Containers, func(c corev1.Container) bool { return known.image.MatchString(c.Image) }) {
			return known.role
		}
	}
	return openShiftRoles[meta.Namespace]
}
