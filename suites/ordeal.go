package suites

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// The variants of an ordeal's paths begin with what they lead to.
const (
	toPod      = "pod"
	toService  = "service"
	toNewcomer = "new pod and service"
	toRecovery = "recovery"
)

// ordeal is one disruption, and the paths that are watched through it.
type ordeal struct {
	*T
	title string
	// victim is nil if any node may be hit.
	victim *fixtures.Node
	nodes  []*fixtures.Node
	// The roles of the pods that only this ordeal has.
	monitor, newcomer fixtures.Role
}

// endure watches every path through a disruption, then checks it again.
func (t *T) endure(ctx context.Context, title string, victim *fixtures.Node, disrupt func(context.Context, *Path)) {
	suffix := string(t.Spec.Check)
	if victim != nil {
		suffix = victim.Pod(fixtures.Role(suffix))
	}
	o := &ordeal{
		T: t, title: title, victim: victim, nodes: t.watchedNodes(victim),
		monitor: fixtures.Role("monitor-" + suffix), newcomer: fixtures.Role("new-" + suffix),
	}
	t.changing = true
	// A broken path counts only if its pods are still there when it is recorded.
	defer o.Discard(ctx, o.monitor, o.newcomer)
	t.together(ctx, o.routes(), func(paths cohort) {
		if culprit := t.Disruption.unrecovered; culprit != "" && victim != nil {
			paths.block(fmt.Sprintf("blocked by %q, after which nothing more is restarted", culprit))
			return
		}
		if o.run(ctx, paths, disrupt); slices.ContainsFunc(paths, isUnsound) {
			t.Disruption.unrecovered = cmp.Or(t.Disruption.unrecovered, t.Spec.Name())
		}
		o.judgeOutages(paths)
	})
}

// watchedNodes are all that are ready, or in a large cluster the victim and a spread of the rest.
func (t *T) watchedNodes(victim *fixtures.Node) []*fixtures.Node {
	nodes := slices.Concat(t.Ready(result.Linux), t.Ready(result.Windows))
	if len(nodes) <= probe.FullMatrixNodes {
		return nodes
	}
	nodes = nil
	for _, os := range fixtures.Systems {
		sample := t.OnePerBuild(os, nil)
		for _, node := range t.Pool(os) {
			if len(sample) < probe.FullMatrixNodes/2 && !slices.Contains(sample, node) {
				sample = append(sample, node)
			}
		}
		nodes = append(nodes, sample...)
	}
	if victim != nil && !slices.Contains(nodes, victim) {
		nodes = append(nodes, victim)
	}
	return nodes
}

func (o *ordeal) routes() []Route {
	routes := []Route{{Source: o.victim, Target: o.victim, TargetName: "command", Variant: o.variant(toRecovery)}}
	for _, source := range o.nodes {
		for _, target := range o.nodes {
			routes = append(routes, Route{Source: source, Target: target, Variant: o.variant(toPod)})
			if target.Hub {
				routes = append(routes, Route{Source: source, Target: target, Variant: o.variant(toService)})
			}
			if o.victim == nil || target == o.victim {
				routes = append(routes, Route{Source: source, Target: target, Variant: o.variant(toNewcomer)})
			}
		}
	}
	return routes
}

func (o *ordeal) variant(kind string) string {
	if o.victim == nil {
		return kind
	}
	return kind + ", restarting " + o.victim.Name
}

func (c cohort) leading(to ...string) cohort {
	return c.where(func(p *Path) bool {
		kind, _, _ := strings.Cut(p.Variant, ",")
		return slices.Contains(to, kind)
	})
}

func (o *ordeal) run(ctx context.Context, paths cohort, disrupt func(context.Context, *Path)) {
	standing, recovery := paths.leading(toPod, toService), paths.leading(toRecovery)
	if len(recovery) == 0 || len(standing) == 0 {
		paths.block(o.title + " was left out, since an earlier stage failed there")
		return
	}
	o.openAt(time.Now())
	standing.step(func(p *Path) { o.reachStanding(ctx, p) })
	watch := o.startMonitors(ctx, standing)
	if !paths.survives(context.Cause(ctx)) || o.withhold(paths) {
		return
	}
	paths = paths.where((*Path).OK)

	o.Progress.Note(fmt.Sprintf("%s begins, with connections held on %d paths", o.title, len(standing.where((*Path).OK))))
	watch.began = time.Now()
	if disrupt(ctx, recovery[0]); recovery[0].result.Outcome == result.PathSkipped {
		o.Warn(recovery[0].result.Detail)
		paths.step(func(p *Path) { p.Skip(recovery[0].result.Detail) })
		return
	}
	o.disrupted = true
	if o.victim != nil && !recovery[0].OK() {
		paths.where(o.touchesVictim).block(o.title + " failed")
	}
	o.revive(ctx, paths)
	// A restarted agent may be Ready before it has touched anything. New objects that work show that it has caught up.
	o.welcomeNewcomers(ctx, paths.leading(toNewcomer))
	standing.step(func(p *Path) { o.reachStanding(ctx, p) })
	watch.measure(ctx, standing)
	for _, p := range paths.where(isUnsound) {
		p.when("after " + o.title)
	}
}

func (o *ordeal) touchesVictim(p *Path) bool { return p.Source == o.victim || p.Target == o.victim }

func isUnsound(p *Path) bool {
	return p.result.Outcome.Broken() || p.result.Outcome == result.CouldNotProbe
}

// withhold keeps a cluster that is already broken from being broken further. The user's command may be the cure, so it runs.
func (o *ordeal) withhold(paths cohort) bool {
	unsound := paths.where(isUnsound)
	if len(unsound) == 0 {
		return false
	}
	if o.victim == nil && len(paths.leading(toPod).where((*Path).OK)) > 0 {
		for _, p := range unsound {
			p.when("before " + o.title)
		}
		return false
	}
	for _, p := range unsound {
		p.when("before " + o.title + ", which was left out")
	}
	paths.block(o.title + " was left out, since other paths did not work before it")
	return true
}

func (o *ordeal) addressOf(p *Path) agent.Request {
	if strings.HasPrefix(p.Variant, toService) {
		return request(agent.KindHTTP, o.clusterIP(p.Target.Service()), fixtures.TCPPort)
	}
	return request(agent.KindHTTP, o.podIP(p.Target.Pod(fixtures.Backend)), agent.HTTPPort)
}

func (o *ordeal) reachStanding(ctx context.Context, p *Path) {
	p.Reach(ctx, o.Waits.Service, o.addressOf(p), p.Target.Pod(fixtures.Backend))
}

// revive replaces the probe pods that a drain or a shutdown has ended, and gives restarted containers their agent.
func (o *ordeal) revive(ctx context.Context, paths cohort) {
	paths.leading(toPod).where(func(p *Path) bool { return p.Source == p.Target }).step(func(p *Path) {
		backend, client := p.Source.Pod(fixtures.Backend), p.Source.Pod(fixtures.Client)
		untouched := true
		for _, template := range o.ProbePodsOf(p.Source) {
			pod := o.Watch.Pod(template.Name)
			if untouched = untouched && !isOver(pod) && containerOf(pod).RestartCount == 0; !isOver(pod) {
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
		p.restarted = true
		if o.ForgetAgents(backend, client); p.startServing(ctx, backend) {
			p.StartProber(ctx, fixtures.Client)
		}
	})
}

func (o *ordeal) welcomeNewcomers(ctx context.Context, paths cohort) {
	for _, node := range o.nodes {
		toNode := paths.where(func(p *Path) bool { return p.Target == node })
		if len(toNode) > 0 && toNode.survives(o.CreatePod(ctx, o.PorterPod(node, o.newcomer))) {
			toNode.survives(o.CreateService(ctx, o.NodeService(node.Pod(o.newcomer), o.newcomer, node, o.newcomer)))
		}
	}
	paths.step(func(p *Path) { p.AwaitStarted(ctx, p.Target.Pod(o.newcomer)) })
	o.openAt(time.Now())
	paths.step(func(p *Path) {
		name := p.Target.Pod(o.newcomer)
		p.Reach(ctx, o.Waits.Service, request(agent.KindHTTP, o.clusterIP(name), fixtures.TCPPort), name)
	})
}

// judgeOutages expects a rebooted node's own paths to be down. Any other outage earns a warning, or fails if it is too long.
func (o *ordeal) judgeOutages(paths cohort) {
	measured := paths.where(func(p *Path) bool { return p.result.Outage != nil })
	if len(measured) == 0 {
		return
	}
	longest, cut := worst(measured)
	node := nameOf(o.victim, "")
	o.Measure(result.Metric{Name: result.MetricOutage, Node: node, Value: longest.result.Outage.Seconds, Unit: result.Seconds})
	o.Measure(result.Metric{Name: result.MetricConnectionsCut, Node: node, Value: float64(cut), Unit: result.Count})
	o.Progress.Note(fmt.Sprintf("%s: the longest outage was %.1f s, and %d of %d held connections were cut", o.title, longest.result.Outage.Seconds, cut, len(measured)))

	if o.Spec.Check == result.CheckRestartNode {
		if measured = measured.where(func(p *Path) bool { return !o.touchesVictim(p) }); len(measured) == 0 {
			return
		}
	}
	if longest, cut = worst(measured); longest.result.Outage.Seconds > 0 {
		o.Warn(fmt.Sprintf("%s took %s down for %.1f s", o.title, ends(*longest.result), longest.result.Outage.Seconds))
	}
	if cut > 0 {
		o.Warn(fmt.Sprintf("%s cut %d of %d held connections", o.title, cut, len(measured)))
	}
	measured.step(func(p *Path) {
		if limit := o.Disruption.MaxOutage; limit > 0 && p.result.Outage.Seconds > limit.Seconds() {
			p.Fail(result.Timeout, fmt.Sprintf("%s took it down for %.1f s, and --max-outage is %s", o.title, p.result.Outage.Seconds, limit))
		}
	})
}

func worst(measured cohort) (longest *Path, cut int) {
	longest = measured[0]
	for _, p := range measured {
		if p.result.Outage.Seconds > longest.result.Outage.Seconds {
			longest = p
		}
		if p.result.Outage.ConnectionCut {
			cut++
		}
	}
	return longest, cut
}
