package disruption

import (
	"cmp"
	"context"
	"math"
	"sync"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/watch"
)

// runUsersCommand gives the command no path of its own, since its failure says nothing of the network.
func runUsersCommand(ctx context.Context, t *T) {
	var failure error
	runDisruption(ctx, t, "the command", nil, func(ctx context.Context, o *disruptionRun, _ Paths) bool {
		cordoned := o.followNodes(ctx, func() { failure = t.Disruption.During.Run(ctx, "") })
		for _, node := range o.nodes {
			if cordoned[node] && podIsGone(o.Watch.Pod(node.Pod(fixtures.Backend))) {
				o.drained = append(o.drained, node)
				o.Warn("the command drained " + node.Name + ", so its paths are checked on new pods, and have no outage")
			}
		}
		return true
	})
	if failure == nil {
		return
	}
	t.Disruption.Unrecovered = cmp.Or(t.Disruption.Unrecovered, t.Spec.Name())
	if t.AnyBroken() {
		t.Warn(failure.Error())
	} else {
		t.Error(failure)
	}
}

// followNodes returns the nodes that were cordoned at any time while the command ran. Meanwhile a backend whose container
// restarts gets its agent again, so that the time until the command ends does not count as an outage.
func (o *disruptionRun) followNodes(ctx context.Context, command func()) map[*fixtures.Node]bool {
	cordoned, containers := map[*fixtures.Node]bool{}, map[string]string{}
	following, stop := context.WithCancel(ctx)
	var working sync.WaitGroup
	look := func() bool {
		for _, node := range o.nodes {
			if object := o.Watch.Node(node.Name); object != nil && object.Spec.Unschedulable {
				cordoned[node] = true
			}
			pod := o.Watch.Pod(node.Pod(fixtures.Backend))
			if podIsGone(pod) || ContainerOf(pod).State.Running == nil {
				continue
			}
			if earlier := containers[pod.Name]; earlier != "" && earlier != ContainerOf(pod).ContainerID {
				// restoreProbePods tries again, and reports a failure.
				working.Go(func() { _ = o.StartAgent(following, pod.Name) })
			}
			containers[pod.Name] = ContainerOf(pod).ContainerID
		}
		return false
	}
	look()
	working.Go(func() { o.Watch.Await(following, watch.Anything, math.MaxInt64, look) })
	command()
	stop()
	working.Wait()
	return cordoned
}
