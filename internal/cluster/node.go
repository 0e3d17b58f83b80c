package cluster

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// StandInLabel is "true" on a Linux node that poses as Windows. Only reports and skips may read it.
const StandInLabel = "hybrid-e2e/stand-in"

// IsStandIn tells whether a node has StandInLabel.
func IsStandIn(node *corev1.Node) bool { return node != nil && node.Labels[StandInLabel] == "true" }

// OS returns "linux" or "windows".
func OS(node *corev1.Node) string {
	if os := node.Labels[corev1.LabelOSStable]; os != "" {
		return os
	}
	return node.Status.NodeInfo.OperatingSystem
}

// IsWindows tells whether the API server knows the node as a Windows one.
func IsWindows(node *corev1.Node) bool { return OS(node) == string(corev1.Windows) }

// WindowsBuild returns a build number such as 20348, or 0 if the node states none.
func WindowsBuild(node *corev1.Node) int {
	if !IsWindows(node) {
		return 0
	}
	for _, version := range []string{node.Labels[corev1.LabelWindowsBuild], node.Status.NodeInfo.KernelVersion} {
		if parts := strings.Split(version, "."); len(parts) >= 3 {
			if build, err := strconv.Atoi(parts[2]); err == nil {
				return build
			}
		}
	}
	return 0
}

// InternalIP returns the node's first internal address, or "".
func InternalIP(node *corev1.Node) string {
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			return address.Address
		}
	}
	return ""
}

// Describe returns a node as reports show it.
func Describe(node *corev1.Node) result.Node {
	info := node.Status.NodeInfo
	return result.Node{
		Name: node.Name, OS: result.OS(OS(node)), StandIn: IsStandIn(node), Zone: node.Labels[corev1.LabelTopologyZone],
		Build: info.KernelVersion, OSImage: info.OSImage, Kubelet: info.KubeletVersion, Runtime: info.ContainerRuntimeVersion,
	}
}
