package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// MeasuringRounds is how often each path is measured. Its best result counts, since other work only ever slows it.
const MeasuringRounds = 3

// nodesPerMeasurement keeps a small cluster, whose nodes may share one host, to one measurement at a time.
const nodesPerMeasurement = 12

// measuredPath holds the best value of each metric so far.
type measuredPath struct {
	*Path
	best     map[string]result.Metric
	failures int
}

// MeasureEach sends the request from each path's source to its target's backend, and records the figures of each node.
// A path fails if it never gives any. No node takes part in two measurements at once.
func (t *T) MeasureEach(ctx context.Context, request agent.Request, figures func(agent.Response) []result.Metric) {
	all := Paths(t.Begin(t.Routes()))
	var paths []*measuredPath
	busy := map[string]*sync.Mutex{}
	for _, path := range all.Where(func(p *Path) bool { return p.Result.Outcome != result.PathBlocked }) {
		paths = append(paths, &measuredPath{Path: path, best: map[string]result.Metric{}})
		busy[path.Result.From], busy[path.Result.To] = new(sync.Mutex), new(sync.Mutex)
	}
	for range MeasuringRounds {
		var group errgroup.Group
		group.SetLimit(max(1, len(busy)/nodesPerMeasurement))
		for _, path := range paths {
			group.Go(func() error {
				for _, node := range path.nodes() {
					busy[node].Lock()
					defer busy[node].Unlock()
				}
				path.try(func(*Path) { path.measure(ctx, request, figures) })
				return nil
			})
		}
		_ = group.Wait()
	}
	t.record(ctx, all)
	t.recordFigures(slices.DeleteFunc(paths, func(path *measuredPath) bool { return !path.OK() }))
}

// nodes are sorted, so that locks are always taken in the same order.
func (p *measuredPath) nodes() []string {
	return slices.Compact(slices.Sorted(slices.Values([]string{p.Result.From, p.Result.To})))
}

func (p *measuredPath) measure(ctx context.Context, request agent.Request, figures func(agent.Response) []result.Metric) {
	if p.failures == MeasuringRounds-1 {
		// Each failure may have cost a whole wait, and the other paths have stood still meanwhile.
		return
	}
	p.Backend = p.Target.Pod(fixtures.Backend)
	request.Address, request.Timeout = Request(request.Kind, p.T.PodIP(p.Backend), agent.HTTPPort).Address, p.T.Waits.Measure
	response := p.SendWithRetry(ctx, request)
	seen := AnsweredBy(p.Backend)(response)
	if seen.Outcome != result.OK {
		if p.failures++; !p.OK() {
			p.Conclude(seen.Outcome, seen.Detail)
		}
		return
	}
	p.Pass()
	for _, figure := range figures(response) {
		keepBest(p.best, figure.Name, figure)
	}
}

func keepBest(best map[string]result.Metric, key string, figure result.Metric) {
	if known, found := best[key]; !found || bestFirst(figure, known) < 0 {
		best[key] = figure
	}
}

func bestFirst(a, b result.Metric) int {
	if a.Unit == result.Seconds {
		return cmp.Compare(a.Value, b.Value)
	}
	return cmp.Compare(b.Value, a.Value)
}

// medianOf takes the worse of two middle values.
func medianOf(figures []result.Metric) result.Metric {
	return slices.SortedFunc(slices.Values(figures), bestFirst)[len(figures)/2]
}

func (t *T) recordFigures(paths []*measuredPath) {
	if len(paths) == 0 {
		return
	}
	for name := range maps.Keys(paths[0].best) {
		var all []result.Metric
		byNode := map[string]result.Metric{}
		for _, path := range paths {
			all = append(all, path.best[name])
			for _, node := range path.nodes() {
				keepBest(byNode, node, path.best[name])
			}
		}
		t.Measure(medianOf(all))
		for node, figure := range byNode {
			figure.Node = node
			t.Measure(figure)
		}
		// One time is enough, since they rise together.
		if name == result.MetricRequestMedian || name == result.MetricThroughput {
			t.warnOfSlowNodes(paths, name)
		}
	}
}

// warnOfSlowNodes compares each path with the median of those that share its other end.
// A node is slow if all of its paths are, as their source or as their target.
func (t *T) warnOfSlowNodes(paths []*measuredPath, name string) {
	type ends func(*result.Path) (node, other string)
	roles := map[string]ends{
		"from": func(p *result.Path) (string, string) { return p.From, p.To },
		"to":   func(p *result.Path) (string, string) { return p.To, p.From },
	}
	if t.Spec.SameNode {
		roles = map[string]ends{"on": func(p *result.Path) (string, string) { return p.From, "" }}
	}
	for role, endsOf := range roles {
		peers, cleared := map[string][]result.Metric{}, map[string]bool{}
		for _, path := range paths {
			_, other := endsOf(path.Result)
			peers[other] = append(peers[other], path.best[name])
		}
		usual := map[string]result.Metric{}
		for other, figures := range peers {
			usual[other] = slices.SortedFunc(slices.Values(figures), bestFirst)[(len(figures)-1)/2]
		}
		warnings := map[string]string{}
		for _, path := range paths {
			node, other := endsOf(path.Result)
			cleared[node] = cleared[node] || len(peers[other]) > 1 && !result.FarSlower(name, path.best[name].Value, usual[other].Value)
			if len(peers[other]) > 1 {
				warnings[node] = fmt.Sprintf("%s %s %s is far worse than its peers': %s against %s", name, role, node, path.best[name].Amount(), usual[other].Amount())
			}
		}
		for node, warning := range warnings {
			if !cleared[node] {
				t.Warn(warning)
			}
		}
	}
}

// Percentile returns the value at that rank, or zero if there are none.
func Percentile[V cmp.Ordered](values []V, percent int) (value V) {
	if len(values) == 0 {
		return value
	}
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}
