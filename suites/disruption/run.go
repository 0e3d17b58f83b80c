package disruption

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// The variants of a disruption's paths begin with what they lead to.
const (
	toPod      = "pod"
	toService  = "service"
	toNewPod   = "new pod and service"
	toRecovery = "recovery"
)

// disruptionRun is one disruption, and the paths that are watched through it.
type disruptionRun struct {
	*T
	title string
	// targetNode is nil if any node may be hit.
	targetNode *fixtures.Node
	nodes      []*fixtures.Node
	// The roles of the pods that only this disruption has.
	monitor, newPod fixtures.Role
	// drained are the nodes from which the user's command has evicted the run's pods.
	drained []*fixtures.Node
}

// disrupter carries a disruption out, and returns false if it turns out that there is nothing to disrupt.
type disrupter func(context.Context, *disruptionRun, Paths) bool

// runDisruption watches every path through a disruption, then checks it again.
func runDisruption(ctx context.Context, t *T, title string, targetNode *fixtures.Node, disrupt disrupter) {
	suffix := string(t.Spec.Check)
	if targetNode != nil {
		suffix = targetNode.Pod(fixtures.Role(suffix))
	}
	o := &disruptionRun{
		T: t, title: title, targetNode: targetNode, nodes: watchedNodes(t, targetNode),
		monitor: fixtures.Role("monitor-" + suffix), newPod: fixtures.Role("new-" + suffix),
	}
	// A broken path counts only if its pods are still there when it is recorded.
	defer o.Discard(ctx, o.monitor, o.newPod)
	t.Follow(ctx, o.routes(), func(s *Steps) {
		paths := s.Followed
		if failedSpec := t.Disruption.Unrecovered; failedSpec != "" && targetNode != nil {
			paths.Block(fmt.Sprintf("blocked by %q, after which nothing more is restarted", failedSpec))
			return
		}
		if o.run(ctx, paths, disrupt); slices.ContainsFunc(paths, hasFailed) {
			t.Disruption.Unrecovered = cmp.Or(t.Disruption.Unrecovered, t.Spec.Name())
		}
		o.judgeOutages(paths)
	})
}

// watchedNodes are all that are ready, or in a large cluster the target node and a spread of the rest.
func watchedNodes(t *T, targetNode *fixtures.Node) []*fixtures.Node {
	nodes := slices.Concat(t.Ready(result.Linux), t.Ready(result.Windows))
	if len(nodes) <= probe.FullMatrixNodes {
		return nodes
	}
	nodes = nil
	for _, os := range fixtures.Systems {
		sample := t.OnePerBuild(os, nil)
		for _, node := range t.Pool(os) {
			if (node.Target || len(sample) < probe.FullMatrixNodes/2) && !slices.Contains(sample, node) {
				sample = append(sample, node)
			}
		}
		nodes = append(nodes, sample...)
	}
	if targetNode != nil && !slices.Contains(nodes, targetNode) {
		nodes = append(nodes, targetNode)
	}
	return nodes
}

func (o *disruptionRun) routes() []Route {
	var routes []Route
	if o.targetNode != nil {
		routes = append(routes, Route{Source: o.targetNode, Target: o.targetNode, Variant: o.variant(toRecovery)})
	}
	for _, source := range o.nodes {
		for _, target := range o.nodes {
			routes = append(routes, Route{Source: source, Target: target, Variant: o.variant(toPod)})
			if target.HasService {
				routes = append(routes, Route{Source: source, Target: target, Variant: o.variant(toService)})
			}
			if o.targetNode == nil || target == o.targetNode {
				routes = append(routes, Route{Source: source, Target: target, Variant: o.variant(toNewPod)})
			}
		}
	}
	return routes
}

func (o *disruptionRun) variant(kind string) string {
	if o.targetNode == nil {
		return kind
	}
	return kind + ", restarting " + o.targetNode.Name
}

func pathsTo(c Paths, to ...string) Paths {
	return c.Where(func(p *Path) bool {
		kind, _, _ := strings.Cut(p.Variant, ",")
		return slices.Contains(to, kind)
	})
}

func (o *disruptionRun) run(ctx context.Context, paths Paths, disrupt disrupter) {
	existing := pathsTo(paths, toPod, toService)
	if len(existing) == 0 || o.targetNode != nil && len(pathsTo(paths, toRecovery)) == 0 {
		paths.Block(o.title + " was not carried out, since an earlier stage failed there")
		return
	}
	o.StartDeadlineAt(time.Now())
	existing.Each(func(p *Path) { o.reachExisting(ctx, p) })
	watch := o.startMonitors(ctx, existing)
	if !paths.NoError(context.Cause(ctx)) || o.skipIfBroken(paths) {
		return
	}
	paths = paths.Where((*Path).OK)

	o.Progress.Note(fmt.Sprintf("%s begins, with connections held on %d paths", o.title, len(existing.Where((*Path).OK))))
	watch.began = time.Now()
	if !disrupt(ctx, o, paths) {
		return
	}
	o.Disrupted = true
	o.restoreProbePods(ctx, paths)
	// A restarted agent may be Ready before it has touched anything. New objects that work show that it has caught up.
	o.checkNewPods(ctx, pathsTo(paths, toNewPod))
	existing.Each(func(p *Path) { o.reachExisting(ctx, p) })
	watch.measure(ctx, existing.Where(func(p *Path) bool {
		return !o.cutsOffPods(p.Source) && !slices.Contains(o.drained, p.Source) && !slices.Contains(o.drained, p.Target)
	}))
	for _, p := range paths.Where(hasFailed) {
		p.NoteStep("after " + o.title)
	}
}

func (o *disruptionRun) touchesTargetNode(p *Path) bool {
	return p.Source == o.targetNode || p.Target == o.targetNode
}

func hasFailed(p *Path) bool {
	return p.Result.Outcome.Broken() || p.Result.Outcome == result.CouldNotProbe
}

// skipIfBroken keeps a cluster that is already broken from being broken further. The user's command may be the cure, so it runs.
func (o *disruptionRun) skipIfBroken(paths Paths) bool {
	failed := paths.Where(hasFailed)
	if len(failed) == 0 {
		return false
	}
	if o.targetNode == nil && len(pathsTo(paths, toPod).Where((*Path).OK)) > 0 {
		for _, p := range failed {
			p.NoteStep("before " + o.title)
		}
		return false
	}
	for _, p := range failed {
		p.NoteStep("before " + o.title + ", which was therefore not carried out")
	}
	paths.Block(o.title + " was not carried out, since other paths did not work before it")
	return true
}

func (o *disruptionRun) addressOf(p *Path) agent.Request {
	if strings.HasPrefix(p.Variant, toService) {
		return Request(agent.KindHTTP, o.ClusterIP(p.Target.Service()), fixtures.TCPPort)
	}
	return Request(agent.KindHTTP, o.PodIP(p.Target.Pod(fixtures.Backend)), agent.HTTPPort)
}

func (o *disruptionRun) reachExisting(ctx context.Context, p *Path) {
	p.Reach(ctx, o.Waits.Service, o.addressOf(p), p.Target.Pod(fixtures.Backend))
}

// cutsOffPods tells whether the node's running pods are known to lose their network. Only new ones are judged there.
func (o *disruptionRun) cutsOffPods(node *fixtures.Node) bool {
	return o.Spec.Check == result.CheckRestartHNS && node == o.targetNode
}

// restoreProbePods replaces the probe pods that the disruption has ended or cut off, and gives restarted containers their agent.
func (o *disruptionRun) restoreProbePods(ctx context.Context, paths Paths) {
	pathsTo(paths, toPod).Where(func(p *Path) bool { return p.Source == p.Target }).Each(func(p *Path) {
		backend, client := p.Source.Pod(fixtures.Backend), p.Source.Pod(fixtures.Client)
		untouched, cutOff := true, o.cutsOffPods(p.Source)
		if cutOff && p.SendWithRetry(ctx, o.addressOf(p)).Outcome != agent.OK {
			o.Warn(o.title + " cut off the pods that were running on " + p.Source.Name + ", which have to be recreated")
		}
		for _, template := range o.ProbePodsOf(p.Source) {
			pod := o.Watch.Pod(template.Name)
			if untouched = untouched && !cutOff && !podIsGone(pod) && ContainerOf(pod).RestartCount == 0; !cutOff && !podIsGone(pod) {
				continue
			}
			if err := o.Replace(ctx, template); err != nil {
				p.Error(err)
				return
			}
		}
		if untouched {
			return
		}
		p.Restarted = true
		if o.ForgetAgents(backend, client); p.StartServing(ctx, backend) {
			p.StartProber(ctx, fixtures.Client)
		}
	})
}

func (o *disruptionRun) checkNewPods(ctx context.Context, paths Paths) {
	for _, node := range o.nodes {
		toNode := paths.Where(func(p *Path) bool { return p.Target == node })
		if len(toNode) > 0 && toNode.NoError(o.CreatePod(ctx, o.PorterPod(node, o.newPod))) {
			toNode.NoError(o.CreateService(ctx, o.NodeService(node.Pod(o.newPod), o.newPod, node, o.newPod)))
		}
	}
	paths.Each(func(p *Path) { p.AwaitStarted(ctx, p.Target.Pod(o.newPod)) })
	o.StartDeadlineAt(time.Now())
	paths.Each(func(p *Path) {
		name := p.Target.Pod(o.newPod)
		p.Reach(ctx, o.Waits.Service, Request(agent.KindHTTP, o.ClusterIP(name), fixtures.TCPPort), name)
	})
}

// judgeOutages expects a rebooted node's own paths to be down. Any other outage earns a warning, or fails if it is too long.
func (o *disruptionRun) judgeOutages(paths Paths) {
	measured := paths.Where(func(p *Path) bool { return p.Result.Outage != nil })
	if len(measured) == 0 {
		return
	}
	longest, cut := worst(measured)
	node := NameOf(o.targetNode, "")
	o.Measure(result.Metric{Name: result.MetricOutage, Node: node, Value: longest.Result.Outage.Seconds, Unit: result.Seconds})
	o.Measure(result.Metric{Name: result.MetricConnectionsCut, Node: node, Value: float64(cut), Unit: result.Count})
	o.Progress.Note(fmt.Sprintf("%s: the longest outage was %.1f s, and %d of %d held connections were cut", o.title, longest.Result.Outage.Seconds, cut, len(measured)))

	if o.Spec.Check == result.CheckRestartNode {
		if measured = measured.Where(func(p *Path) bool { return !o.touchesTargetNode(p) }); len(measured) == 0 {
			return
		}
	}
	if longest, cut = worst(measured); longest.Result.Outage.Seconds > 0 {
		o.Warn(fmt.Sprintf("%s took %s down for %.1f s", o.title, Ends(*longest.Result), longest.Result.Outage.Seconds))
	}
	if cut > 0 {
		o.Warn(fmt.Sprintf("%s cut %d of %d held connections", o.title, cut, len(measured)))
	}
	measured.Each(func(p *Path) {
		if limit := o.Disruption.MaxOutage; limit > 0 && p.Result.Outage.Seconds > limit.Seconds() {
			p.Fail(result.Timeout, fmt.Sprintf("%s took it down for %.1f s, and --max-outage is %s", o.title, p.Result.Outage.Seconds, limit))
		}
	})
}

func worst(measured Paths) (longest *Path, cut int) {
	longest = measured[0]
	for _, p := range measured {
		if p.Result.Outage.Seconds > longest.Result.Outage.Seconds {
			longest = p
		}
		if p.Result.Outage.ConnectionCut {
			cut++
		}
	}
	return longest, cut
}
