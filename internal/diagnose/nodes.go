package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	uninitializedTaint = "node.cloudprovider.kubernetes.io/uninitialized"
	// startingUp is how long something new may be unready before that is a finding.
	startingUp = 2 * time.Minute
)

func nodeSource(node *corev1.Node) string { return "Node " + node.Name }

func nodesNotReady(d *diagnosis) {
	for i := range d.Nodes {
		node := &d.Nodes[i]
		if condition := notReady(node); condition != nil {
			found := d.report("node-not-ready").on(node.Name).
				quote(nodeSource(node), "Ready=%s %s: %s", condition.Status, condition.Reason, condition.Message)
			found.Severity = unreadySeverity(node)
		}
	}
}

func unreadySeverity(node *corev1.Node) result.Severity {
	if cluster.IsWindows(node) && !node.Spec.Unschedulable {
		return result.SeverityError
	}
	return result.SeverityWarning
}

func nodesUninitialized(d *diagnosis) {
	managers := map[string]*corev1.Pod{}
	for _, pod := range d.podsOf[cloudNodeManager] {
		managers[pod.Spec.NodeName] = pod
	}
	for i := range d.Nodes {
		node := &d.Nodes[i]
		tainted := slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == uninitializedTaint })
		if !tainted || d.younger(node.CreationTimestamp.Time, startingUp) && !d.troubled[node.Name] {
			continue
		}
		manager, id := managers[node.Name], "node-uninitialized"
		if manager != nil && cluster.IsWindows(node) && !cluster.IsHostProcess(&manager.Spec) {
			id = "cloud-node-manager-no-metadata"
		}
		found := d.report(id).on(node.Name).quote(nodeSource(node), "has the taint %s", uninitializedTaint)
		if manager != nil {
			found.quote(podSource(manager), "%s; hostProcess is %t", cluster.PodState(manager), cluster.IsHostProcess(&manager.Spec))
		}
	}
}

func noWindowsNode(d *diagnosis) {
	if d.listed(Nodes) && len(d.windowsNodes) == 0 {
		d.report("no-windows-node").quote("Nodes", "none of %d has the label %s=windows", len(d.Nodes), corev1.LabelOSStable)
	}
}

// badBuilds are the revisions, from first up to but not including fixed, that are known to do harm.
var badBuilds = []struct {
	id                  string
	build, first, fixed int
}{
	{"bad-windows-update-2024-07", 20348, 2582, 2762},
	{"bad-windows-update-2020-08", 17763, 1432, 1554},
	{"host-missing-windows-update", 17763, 0, 1490},
}

func badWindowsBuilds(d *diagnosis) {
	mayBeCalico := d.mayHave(traitCalico)
	for _, node := range d.windowsNodes {
		info := node.Status.NodeInfo
		var build, revision int
		if _, err := fmt.Sscanf(info.KernelVersion, "10.0.%d.%d", &build, &revision); err != nil {
			continue
		}
		for _, bad := range badBuilds {
			if build != bad.build || revision < bad.first || revision >= bad.fixed ||
				bad.id == "host-missing-windows-update" && !strings.HasPrefix(info.ContainerRuntimeVersion, "containerd") {
				continue
			}
			found := d.report(bad.id).on(node.Name).quote(nodeSource(node), "kernelVersion: %s", info.KernelVersion)
			if bad.id == "bad-windows-update-2024-07" && !mayBeCalico {
				found.Severity, found.Confidence = result.SeverityInfo, result.Possible
			}
		}
	}
}

func unreadParts(d *diagnosis) {
	if len(d.Unread) == 0 {
		return
	}
	var forbidden []string
	found := d.report("not-everything-read")
	for _, unread := range d.Unread {
		if unread.Forbidden {
			forbidden = append(forbidden, unread.What)
		}
	}
	if len(forbidden) == 0 {
		found.fixWith("Run again once what is named answers.")
	} else {
		found.quote("not allowed to read", "forbidden: %s", strings.Join(forbidden, ", "))
	}
	for _, unread := range d.Unread {
		if !unread.Forbidden {
			found.quote(unread.What, "%s", unread.Reason)
		}
	}
}
