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

// IDNoWindowsNode is the finding of a cluster that has only Linux nodes.
const IDNoWindowsNode = "no-windows-node"

const (
	uninitializedTaint = "node.cloudprovider.kubernetes.io/uninitialized"
	// startingUp is how long something new may be unready before that is a finding.
	startingUp = 2 * time.Minute
)

func nodeSource(node *corev1.Node) string { return "Node " + node.Name }

func nodesNotReady(d *diagnosis) {
	unready := map[bool][]string{}
	for i := range d.Nodes {
		if node := &d.Nodes[i]; notReady(node) != nil {
			unready[d.seemsWindows(node.Name)] = append(unready[d.seemsWindows(node.Name)], node.Name)
		}
	}
	for _, name := range slices.Concat(unready[true], unready[false]) {
		node := d.nodes[name]
		condition := notReady(node)
		found := d.report("node-not-ready").on(name).quote(nodeSource(node), "Ready=%s %s: %s", condition.Status, condition.Reason, condition.Message)
		found.Severity = d.unreadySeverity(node)
		// A table does not show the condition's reason.
		if condition.Reason == "NotReady" && len(unready[false]) == 0 {
			found.Cause = "Only Windows nodes are not ready, so the fault lies with what runs on Windows. Most often the CNI has not been installed there."
			found.offer([]string{"cni-not-initialized", "windows-service-stopped"}, result.Windows)
		}
	}
}

// unreadySeverity is a warning for a node that may be under maintenance, or that a run can do without.
func (v *view) unreadySeverity(node *corev1.Node) result.Severity {
	failedRun := slices.ContainsFunc(v.specs(), func(spec result.Spec) bool {
		return spec.Check == result.CheckReady && slices.ContainsFunc(spec.Paths, func(p result.Path) bool { return p.To == node.Name && p.Outcome.Broken() })
	})
	if failedRun || !node.Spec.Unschedulable && (v.seemsWindows(node.Name) || v.osOf(node.Name) == "") {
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
		d.report(IDNoWindowsNode).quote("Nodes", "none of %d has the label %s=windows", len(d.Nodes), corev1.LabelOSStable)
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

// badBuild returns the ids of what is wrong with a build such as 20348.2582.
func badBuild(version string) (ids []string) {
	var build, revision int
	if _, err := fmt.Sscanf(version, "%d.%d", &build, &revision); err != nil {
		return nil
	}
	for _, bad := range badBuilds {
		if build == bad.build && revision >= bad.first && revision < bad.fixed {
			ids = append(ids, bad.id)
		}
	}
	return ids
}

func badWindowsBuilds(d *diagnosis) {
	for _, node := range d.windowsNodes {
		info := node.Status.NodeInfo
		for _, id := range badBuild(strings.TrimPrefix(info.KernelVersion, "10.0.")) {
			if !d.fits(id, result.Windows) || id == "host-missing-windows-update" && !strings.HasPrefix(info.ContainerRuntimeVersion, "containerd") {
				continue
			}
			found := d.report(id).on(node.Name).quote(nodeSource(node), "kernelVersion: %s", info.KernelVersion)
			if d.pasted() {
				// Old reports have old builds. An error that the build explains raises it again.
				found.Severity = result.SeverityInfo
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
