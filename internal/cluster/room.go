package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodsOn lists the pods that hold a place on the node.
func (c *Cluster) PodsOn(ctx context.Context, node string) ([]*corev1.Pod, error) {
	list, err := c.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node + ",status.phase!=Succeeded,status.phase!=Failed"})
	if err != nil {
		return nil, err
	}
	pods := make([]*corev1.Pod, len(list.Items))
	for i := range pods {
		pods[i] = &list.Items[i]
	}
	return pods, nil
}

// RoomOn returns for how many more pods the node has both a place and an address.
func (p Platform) RoomOn(node *corev1.Node, pods []*corev1.Pod) int {
	places := node.Status.Allocatable.Pods().Value()
	addresses, limited := node.Status.Allocatable[p.AddressResource]
	freeAddresses := addresses.Value()
	for _, pod := range pods {
		if pod.Spec.NodeName != node.Name {
			continue
		}
		if places--; !pod.Spec.HostNetwork {
			freeAddresses--
		}
	}
	if limited {
		places = min(places, freeAddresses)
	}
	return int(max(places, 0))
}
