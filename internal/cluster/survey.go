package cluster

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const uninitializedTaint = "node.cloudprovider.kubernetes.io/uninitialized"

// Scope says which nodes a run may use. The zero value takes every node that it can.
type Scope struct {
	Selector labels.Selector
	// Tolerate lists taint keys, beyond those of control planes and Windows.
	Tolerate []string
	// Targets, if set, chooses nodes that are tested whatever Selector says, even if they are cordoned or reserved.
	Targets labels.Selector
	// TestedEarlier holds the nodes of the run's first pass, which are still tested once the user's command has cordoned them.
	TestedEarlier map[string]bool
}

// IsTarget tells whether Targets chooses the node.
func (s Scope) IsTarget(node *corev1.Node) bool {
	return s.Targets != nil && s.Targets.Matches(labels.Set(node.Labels))
}

func (s Scope) ignoresCordon(node *corev1.Node) bool {
	return s.IsTarget(node) || s.TestedEarlier[node.Name]
}

// Excludes tells whether the user has left the node out.
func (s Scope) Excludes(node *corev1.Node) bool {
	return s.Selector != nil && !s.Selector.Matches(labels.Set(node.Labels)) && !s.IsTarget(node)
}

// Untested returns why the node is left out, or "".
func (s Scope) Untested(node *corev1.Node) string {
	if s.Excludes(node) {
		return "excluded by --node-selector"
	}
	if os := OS(node); os != string(corev1.Linux) && os != string(corev1.Windows) {
		return fmt.Sprintf("its operating system is %q", os)
	}
	if slices.ContainsFunc(node.Spec.Taints, waitsForNetwork) {
		// Such a node fails, even if it is cordoned or reserved too.
		return ""
	}
	if node.Spec.Unschedulable && !s.ignoresCordon(node) {
		return "cordoned"
	}
	for _, taint := range node.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !isConditionTaint(taint) && !s.tolerates(node, taint) {
			return fmt.Sprintf("tainted %s; to test it, pass --tolerate %s", taint.ToString(), taint.Key)
		}
	}
	return ""
}

// Tolerations returns what a pod needs to run on the node.
func (s Scope) Tolerations(node *corev1.Node) []corev1.Toleration {
	var tolerations []corev1.Toleration
	if node.Spec.Unschedulable && s.ignoresCordon(node) {
		tolerations = append(tolerations, corev1.Toleration{Key: corev1.TaintNodeUnschedulable, Operator: corev1.TolerationOpExists})
	}
	for _, taint := range node.Spec.Taints {
		if s.tolerates(node, taint) {
			tolerations = append(tolerations, corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists, Effect: taint.Effect})
		}
	}
	return tolerations
}

func (s Scope) tolerates(node *corev1.Node, taint corev1.Taint) bool {
	switch {
	case s.IsTarget(node) && !isConditionTaint(taint):
		return true
	case slices.Contains(s.Tolerate, taint.Key), strings.HasPrefix(taint.Key, "node-role.kubernetes.io/"), taint.Key == "CriticalAddonsOnly":
		return true
	default:
		// There is no standard taint for Windows: os=windows, node.kubernetes.io/os=windows, cattle.io/os=linux and more are in use.
		return taint.Key == "os" || strings.HasSuffix(taint.Key, "/os") || strings.Contains(strings.ToLower(taint.Key+taint.Value), "windows")
	}
}

// Reserved tells whether a taint keeps the node for some workloads, other than by their operating system.
func Reserved(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		namesOnlyOS := slices.Contains([]string{"os", "windows"}, strings.ToLower(path.Base(taint.Key))) &&
			slices.Contains([]string{"", "true", "linux", "windows"}, strings.ToLower(taint.Value))
		return !namesOnlyOS && !isConditionTaint(taint)
	})
}

var (
	networkWord = regexp.MustCompile(`(?i)network|cni|cilium|calico|flannel|antrea|ovn|kube-?proxy`)
	waitingWord = regexp.MustCompile(`(?i)not[-_]?ready|unready|unavailable|uninitiali[sz]ed|pending|readiness|startup`)
)

// waitsForNetwork knows the taints that a CNI removes once it is ready, such as node.cilium.io/agent-not-ready.
func waitsForNetwork(taint corev1.Taint) bool {
	text := taint.Key + "=" + taint.Value
	return networkWord.MatchString(text) && waitingWord.MatchString(text)
}

// isConditionTaint tells a taint that reports ill health from one that reserves the node.
func isConditionTaint(taint corev1.Taint) bool {
	switch taint.Key {
	case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeNetworkUnavailable, uninitializedTaint,
		corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable:
		return true
	}
	return waitsForNetwork(taint)
}

// Unready returns why the node cannot run pods, or "".
func Unready(node *corev1.Node) string {
	reason := "its kubelet has never reported"
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			reason = ""
			if condition.Status != corev1.ConditionTrue {
				reason = "NotReady: " + cmp.Or(condition.Message, condition.Reason)
			}
		}
	}
	if reason != "" {
		return reason
	}
	for _, taint := range node.Spec.Taints {
		if taint.Key == uninitializedTaint {
			return "not initialised by the cloud provider: it still has the taint " + taint.Key
		}
		if waitsForNetwork(taint) {
			return "waiting for its network: it still has the taint " + taint.Key
		}
		// A cordoned node still runs a pod that names it.
		if isConditionTaint(taint) && taint.Key != corev1.TaintNodeUnschedulable {
			return "tainted " + taint.Key
		}
	}
	return ""
}
