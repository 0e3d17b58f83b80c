package diagnose

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

func hasOwnAddress(pod *corev1.Pod) bool { return pod.Status.PodIP != "" && !pod.Spec.HostNetwork }

// duplicateAddresses looks only at ready pods: the status of any other may still show an address that was given away.
func duplicateAddresses(d *diagnosis) {
	holders := make(map[string]*corev1.Pod, len(d.Pods))
	for i := range d.Pods {
		pod := &d.Pods[i]
		if !hasOwnAddress(pod) || !cluster.PodReady(pod) || !d.live(pod) || pod.Status.PodIP == pod.Status.HostIP {
			continue
		}
		if first := holders[pod.Status.PodIP]; first == nil || keyOf(&first.ObjectMeta) == keyOf(&pod.ObjectMeta) {
			holders[pod.Status.PodIP] = pod
		} else {
			d.report("duplicate-pod-address").on(first.Spec.NodeName, pod.Spec.NodeName).
				quote(podSource(pod), "has the address %s, as does %s", pod.Status.PodIP, fullName(&first.ObjectMeta))
		}
	}
}

func addressesOutsidePodRange(d *diagnosis) {
	ranges := d.podRanges()
	if len(ranges) == 0 {
		return
	}
	for i := range d.Pods {
		pod := &d.Pods[i]
		if !hasOwnAddress(pod) || !d.isWindows(pod.Spec.NodeName) || !d.live(pod) {
			continue
		}
		address, err := netip.ParseAddr(pod.Status.PodIP)
		if err == nil && address.Is4() && !slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(address) }) && !d.inOwnPodCIDR(pod, address) {
			d.report("containerd-nat-conf-shadows-cni").on(pod.Spec.NodeName).quote(podSource(pod), "has the address %s, outside %v", address, ranges)
		}
	}
}

func (v *view) inOwnPodCIDR(pod *corev1.Pod, address netip.Addr) bool {
	own, err := netip.ParsePrefix(v.nodes[pod.Spec.NodeName].Spec.PodCIDR)
	return err == nil && own.Contains(address)
}

// podRanges is empty unless the CNI is one that states its ranges. Others give pods addresses of the nodes' network.
func (v *view) podRanges() []netip.Prefix {
	var texts []string
	if _, network := v.flannelNetwork(); network != nil {
		texts = append(texts, network.Network)
	}
	if v.usesCalicoIPAM() {
		for _, pool := range v.calicoPools() {
			texts = append(texts, pool.CIDR)
		}
	}
	var ranges []netip.Prefix
	for _, text := range texts {
		if prefix, err := netip.ParsePrefix(text); err == nil && prefix.Addr().Is4() {
			ranges = append(ranges, prefix)
		}
	}
	return ranges
}

var chosenAddressAnnotations = []string{"projectcalico.org/IPv4Address", "flannel.alpha.coreos.com/public-ip"}

// chosenNetwork returns the address at which the CNI takes the node's traffic. Flannel states no length, so /24 is assumed.
func chosenNetwork(node *corev1.Node) (annotation string, network netip.Prefix) {
	for _, annotation := range chosenAddressAnnotations {
		text := node.Annotations[annotation]
		if !strings.Contains(text, "/") {
			text += "/24"
		}
		if network, err := netip.ParsePrefix(text); err == nil {
			return annotation, network
		}
	}
	return "", netip.Prefix{}
}

func wrongInterface(d *diagnosis) {
	linuxNetworks := map[netip.Prefix]bool{}
	for i := range d.Nodes {
		if _, network := chosenNetwork(&d.Nodes[i]); network.IsValid() && !d.isWindows(d.Nodes[i].Name) {
			linuxNetworks[network.Masked()] = true
		}
	}
	onLinuxNetwork := func(address netip.Addr) bool {
		for bits := range address.BitLen() + 1 {
			if linuxNetworks[netip.PrefixFrom(address, bits).Masked()] {
				return true
			}
		}
		return false
	}
	for _, node := range d.windowsNodes {
		annotation, network := chosenNetwork(node)
		own := cluster.InternalIP(node)
		if !network.IsValid() || own == "" || len(linuxNetworks) == 0 || onLinuxNetwork(network.Addr()) ||
			slices.ContainsFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool { return a.Address == network.Addr().String() }) {
			continue
		}
		d.report("wrong-interface-selected").on(node.Name).
			quote(nodeSource(node), "%s is %s, while its InternalIP is %s", annotation, node.Annotations[annotation], own)
	}
}
