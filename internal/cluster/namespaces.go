package cluster

import "slices"

// SystemNamespaces are those of Kubernetes itself and of the network's add-ons. No tenant works in them.
var SystemNamespaces = []string{
	"kube-system", "kube-flannel", "calico-system", "tigera-operator", "metallb-system", "openshift-ovn-kubernetes", "openshift-dns",
}

// IsSystemNamespace tells whether the namespace is one of SystemNamespaces.
func IsSystemNamespace(name string) bool { return slices.Contains(SystemNamespaces, name) }
