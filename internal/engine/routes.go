package engine

import (
	"hash/crc32"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// routePlan chooses the routes of a spec that has steps. Their number does not grow with the cluster.
type routePlan func(*T) []Route

// Sampled returns one system's pool, which has every class of node, and the nodes that are not ready, whose paths show as blocked.
func (t *T) Sampled(os result.OS) []*fixtures.Node {
	return slices.DeleteFunc(slices.Clone(t.Nodes(os)), func(node *fixtures.Node) bool { return !node.Pooled && node.Unready == "" })
}

// SampledSources takes both systems for a spec that names no source.
func (t *T) SampledSources() []*fixtures.Node {
	switch t.Spec.From {
	case Outside:
		return []*fixtures.Node{nil}
	case "":
		return slices.Concat(t.Sampled(result.Linux), t.Sampled(result.Windows))
	default:
		return t.Sampled(t.Spec.From)
	}
}

func RoutesTo(target *fixtures.Node, sources []*fixtures.Node) []Route {
	var routes []Route
	for _, source := range sources {
		routes = append(routes, Route{Source: source, Target: target})
	}
	return routes
}

// ToOneNode leads from every source to one node, from that node's own pods too.
func ToOneNode(t *T) []Route {
	return t.bestTarget(func(target *fixtures.Node) []Route { return RoutesTo(target, t.SampledSources()) })
}

// AcrossToOneNode leaves out the node's own pods, for a port on the node: Windows is documented not to reach its own.
func AcrossToOneNode(t *T) []Route {
	return t.bestTarget(func(target *fixtures.Node) []Route {
		return RoutesTo(target, slices.DeleteFunc(t.SampledSources(), func(source *fixtures.Node) bool { return source == target }))
	})
}

// WithinOneNode is for a spec about a single node.
func WithinOneNode(t *T) []Route {
	return t.bestTarget(func(target *fixtures.Node) []Route { return []Route{{Source: target, Target: target}} })
}

// WithinEachNode leads from every sampled node to itself.
func WithinEachNode(t *T) []Route {
	var routes []Route
	for _, node := range t.Sampled(t.Spec.To) {
		routes = append(routes, Route{Source: node, Target: node})
	}
	return routes
}

// ToNamedTarget leads from every source to something on no particular node.
func ToNamedTarget(target string) routePlan {
	return func(t *T) []Route {
		var routes []Route
		for _, source := range t.SampledSources() {
			routes = append(routes, Route{Source: source, TargetName: target})
		}
		return routes
	}
}

// bestTarget takes the node with the most routes that can be tried, of those of --target-nodes if that system has any.
// Among equals each spec prefers another node, which spreads the load over nodes and builds, and is the same in every run.
func (t *T) bestTarget(routesOf func(*fixtures.Node) []Route) []Route {
	targets := t.Sampled(t.Spec.To)
	if chosen := slices.DeleteFunc(slices.Clone(targets), func(node *fixtures.Node) bool { return !node.Target }); len(chosen) > 0 {
		targets = chosen
	}
	preferred := int(crc32.ChecksumIEEE([]byte(t.Spec.Name())) >> 8)
	var best []Route
	mostOpen := -1
	for i := range targets {
		routes := routesOf(targets[(preferred+i)%len(targets)])
		if open := len(routes) - t.BlockedAmong(routes); open > mostOpen {
			best, mostOpen = routes, open
		}
	}
	return best
}

// BlockedAmong counts the routes that a prerequisite blocks.
func (t *T) BlockedAmong(routes []Route) int {
	return len(slices.DeleteFunc(t.Begin(routes), func(path *Path) bool { return path.Result.Outcome != result.PathBlocked }))
}

func BackendsOf(nodes ...*fixtures.Node) []string {
	var pods []string
	for _, node := range nodes {
		pods = append(pods, node.Pod(fixtures.Backend))
	}
	return pods
}

// Routes returns the paths of the spec's direction: each node for a check of nodes or a same-node spec,
// outside to each node, or pairs of nodes.
func (t *T) Routes() []Route {
	var routes []Route
	switch {
	case t.Spec.From == Outside:
		for _, node := range t.Nodes(t.Spec.To) {
			routes = append(routes, Route{Target: node})
		}
	case t.Spec.From == "" || t.Spec.SameNode:
		for _, node := range t.Nodes(t.Spec.To) {
			routes = append(routes, Route{Source: node, Target: node})
		}
	default:
		for _, pair := range t.Pairs(t.Spec.From, t.Spec.To) {
			routes = append(routes, Route{Source: pair[0], Target: pair[1]})
		}
	}
	return routes
}

// ServiceRoutes returns the Routes whose target has a Service of its own, or would have if it were ready.
func (t *T) ServiceRoutes() []Route {
	return slices.DeleteFunc(t.Routes(), func(route Route) bool { return !route.Target.HasService && route.Target.Unready == "" })
}

// InVariants returns each route once in each variant.
func InVariants(routes []Route, variants ...string) []Route {
	var varied []Route
	for _, route := range routes {
		for _, route.Variant = range variants {
			varied = append(varied, route)
		}
	}
	return varied
}
