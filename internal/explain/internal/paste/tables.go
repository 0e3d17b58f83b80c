package paste

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
)

// readTable reads kubectl get of nodes, pods or HelmCharts.
func (p *parser) readTable(at int) int {
	if line := strings.TrimSpace(p.lines[at]); !strings.HasPrefix(line, "NAME ") && !strings.HasPrefix(line, "NAMESPACE ") && !strings.HasPrefix(line, "NAME\t") {
		return at
	}
	rows := p.unwrap(at, p.outputEnd(at, func(line string) bool { return line == "" || strings.HasPrefix(strings.TrimSpace(line), "NAME") }))
	header, end := cells(rows[0].text, -1), rows[0].end
	for _, row := range rows[1:] {
		values := cells(row.text, -1)
		cell := func(column string) string {
			if i := slices.Index(header, column); i >= 0 && i < len(values) && values[i] != "<none>" && values[i] != "<unknown>" {
				return values[i]
			}
			return ""
		}
		meta := metav1.ObjectMeta{Namespace: cell("NAMESPACE"), Name: cell("NAME")[strings.LastIndex(cell("NAME"), "/")+1:], Labels: labelsOf(cell("LABELS"))}
		switch {
		case slices.Contains(header, "JOB") && slices.Contains(header, "CHART") && len(values) > 1:
			// Most of its other cells are empty.
			p.add(metav1.PartialObjectMetadata{TypeMeta: typeOf("helm.cattle.io/v1", "HelmChart"), ObjectMeta: meta}, TableRow, row.start)
		case len(values) != len(header):
			return end
		case slices.Contains(header, "ROLES"):
			p.add(listedNode(meta, cell), TableRow, row.start)
		case slices.Contains(header, "RESTARTS"):
			p.nodeOf[cell("IP")] = cell("NODE")
			// A row shows no spec, so only the pods that are known by their names say anything.
			if diagnose.IsNamedLikeAgent(&meta) {
				p.add(listedAgent(meta, cell), TableRow, row.start)
			}
		}
		end = row.end
	}
	return end
}

func listedNode(meta metav1.ObjectMeta, cell func(string) string) corev1.Node {
	node := corev1.Node{TypeMeta: typeOf("v1", "Node"), ObjectMeta: meta}
	node.Spec.Unschedulable = strings.Contains(cell("STATUS"), "SchedulingDisabled")
	info := &node.Status.NodeInfo
	info.KubeletVersion, info.OSImage, info.ContainerRuntimeVersion = cell("VERSION"), cell("OS-IMAGE"), cell("CONTAINER-RUNTIME")
	info.KernelVersion, _, _ = strings.Cut(cell("KERNEL-VERSION"), " ")
	if strings.HasPrefix(info.OSImage, "Windows") {
		info.OperatingSystem = string(corev1.Windows)
	} else if info.OSImage != "" {
		info.OperatingSystem = string(corev1.Linux)
	}
	if address := cell("INTERNAL-IP"); address != "" {
		node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}}
	}
	if strings.HasPrefix(cell("STATUS"), "NotReady") {
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionFalse, Reason: "NotReady", Message: "as kubectl get nodes shows"}}
	}
	return node
}

var daemonSetPod = regexp.MustCompile(`^(.+)-[a-z0-9]{5}$`)

// listedAgent makes a pod of the CNI or kube-proxy. Their DaemonSets for Windows all say so in their names.
func listedAgent(meta metav1.ObjectMeta, cell func(string) string) corev1.Pod {
	meta.Namespace = cmp.Or(meta.Namespace, metav1.NamespaceSystem)
	pod := corev1.Pod{TypeMeta: typeOf("v1", "Pod"), ObjectMeta: meta, Spec: corev1.PodSpec{NodeName: cell("NODE"), HostNetwork: true}}
	if strings.Contains(meta.Name, "-win") || strings.HasPrefix(meta.Name, "win") {
		pod.Spec.OS = &corev1.PodOS{Name: corev1.Windows}
	} else if owner := firstGroup(daemonSetPod, meta.Name); owner != "" {
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: "DaemonSet", Name: owner}}
	}
	switch status := strings.TrimPrefix(cell("STATUS"), "Init:"); status {
	case "Running":
		pod.Status.Phase = corev1.PodRunning
	case "Completed", "Terminating":
		pod.Status.Phase = corev1.PodSucceeded
	default:
		pod.Status.Phase = corev1.PodPending
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: status}}}}
	}
	ready, all, _ := strings.Cut(cell("READY"), "/")
	pod.Status.Conditions = readiness(ready == all)
	return pod
}
