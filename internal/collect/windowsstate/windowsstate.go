// Package windowsstate reads the network state of Windows nodes, through a HostProcess pod on each and the kubelet's
// log endpoint. Such a pod runs as SYSTEM on the node, so this is done only when the user asks.
package windowsstate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/hns"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
)

// Image is Microsoft's base image for HostProcess containers. It is a few kilobytes, and fits every build.
const Image = "mcr.microsoft.com/oss/kubernetes/windows-host-process-containers-base-image:v1.0.0"

const (
	defaultTimeout = 2 * time.Minute
	maxNodes       = 12
)

// Options say how to read the state. The zero value works.
type Options struct {
	// Image replaces the default, as a mirror needs.
	Image string
	// RunID labels what is created, so that cleanup finds it after a crash. It defaults to a new one.
	RunID string
	// NamespaceLabels and PatchPod, if set, make the namespace and the pods meet the cluster's admission rules.
	NamespaceLabels map[string]string
	PatchPod        func(*corev1.Pod) (*corev1.Pod, error)
	// Timeout is how long the pods get to start and finish.
	Timeout time.Duration
	// Progress, if set, is told what is created and what is skipped.
	Progress io.Writer
}

// Add reads the state and the service logs of the snapshot's Windows nodes, those with findings first, and adds them
// to the snapshot, redacted. A node that is skipped or cannot be read is listed in Unread with the reason.
// It fails only if ctx ends, and removes what it has created even then.
func Add(ctx context.Context, target *cluster.Cluster, snapshot *diagnose.Snapshot, options Options) error {
	r := &reader{Cluster: target, options: options, now: snapshot.Taken}
	if r.options.Progress == nil {
		r.options.Progress = io.Discard
	}
	var forPods []string
	var group sync.WaitGroup
	for i, node := range troubledFirst(snapshot) {
		if reason := whyNot(node, i); reason != "" {
			r.skip(node.Name, reason)
			continue
		}
		group.Go(func() { r.readLogs(ctx, node.Name) })
		if runtime := node.Status.NodeInfo.ContainerRuntimeVersion; supportsHostProcess(runtime) {
			forPods = append(forPods, node.Name)
		} else {
			r.skip(node.Name, fmt.Sprintf("a HostProcess pod needs containerd 1.6 or later, and it has %s", runtime))
		}
	}
	r.readStates(ctx, forPods)
	group.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	slices.SortFunc(r.found.Windows, func(a, b hns.State) int { return cmp.Compare(a.Node, b.Node) })
	slices.SortFunc(r.found.Logs, func(a, b diagnose.Log) int { return cmp.Compare(a.Source, b.Source) })
	slices.SortFunc(r.found.Unread, func(a, b diagnose.Unread) int { return cmp.Compare(a.What, b.What) })
	found, err := redact.Object(r.found)
	if err != nil {
		return err
	}
	snapshot.Windows = append(snapshot.Windows, found.Windows...)
	snapshot.Logs = append(snapshot.Logs, found.Logs...)
	snapshot.Unread = append(snapshot.Unread, found.Unread...)
	return nil
}

type reader struct {
	*cluster.Cluster
	options Options
	now     time.Time

	mutex sync.Mutex
	found diagnose.Snapshot
}

func (r *reader) update(change func(found *diagnose.Snapshot)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change(&r.found)
}

func (r *reader) say(format string, args ...any) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	fmt.Fprintln(r.options.Progress, plaintext.Line(redact.Text(fmt.Sprintf(format, args...))))
}

func stateOf(node string) string { return "Windows state of node " + node }

func (r *reader) skip(node, reason string) {
	r.say("Skipping the %s: %s.", stateOf(node), reason)
	r.update(func(found *diagnose.Snapshot) {
		found.Unread = append(found.Unread, diagnose.Unread{What: stateOf(node), Reason: "skipped: " + reason})
	})
}

func (r *reader) couldNotRead(what string, err error) {
	r.say("Could not read the %s: %v", what, err)
	r.update(func(found *diagnose.Snapshot) {
		found.Unread = append(found.Unread, diagnose.Unread{What: what, Reason: err.Error(), Forbidden: apierrors.IsForbidden(err)})
	})
}

func troubledFirst(snapshot *diagnose.Snapshot) []*corev1.Node {
	trouble := map[string]int{}
	for _, finding := range diagnose.Findings(snapshot) {
		for _, node := range finding.Nodes {
			trouble[node]++
		}
	}
	var nodes []*corev1.Node
	for i := range snapshot.Nodes {
		if cluster.IsWindows(&snapshot.Nodes[i]) {
			nodes = append(nodes, &snapshot.Nodes[i])
		}
	}
	slices.SortStableFunc(nodes, func(a, b *corev1.Node) int { return trouble[b.Name] - trouble[a.Name] })
	return nodes
}

// whyNot says why the node in this place is skipped. One that is merely NotReady is not: HostProcess pods need no CNI.
func whyNot(node *corev1.Node, place int) string {
	switch {
	case cluster.IsStandIn(node):
		return "it is a Linux stand-in, and has no HNS"
	case place >= maxNodes:
		return fmt.Sprintf("only %d nodes are read, those with findings first", maxNodes)
	case slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionUnknown
	}):
		return "its kubelet has stopped reporting"
	}
	return ""
}

func supportsHostProcess(runtime string) bool {
	name, number, _ := strings.Cut(runtime, "://")
	parsed, err := version.ParseGeneric(number)
	return name != "docker" && (name != "containerd" || err != nil || parsed.AtLeast(version.MajorMinor(1, 6)))
}
