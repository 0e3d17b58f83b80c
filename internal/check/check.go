// Package check probes the routes of a user's application, and tells its faults from the cluster's.
// It sends the application only connections and GET requests.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/waits"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// mostBackends is how many replicas of one route are probed.
const mostBackends = 100

// Prober has what a check needs of the cluster.
type Prober struct {
	Waits waits.Waits
	// Clients are our own running pods, each on another node.
	Clients []*corev1.Pod
	// NoOutside says why nothing can be sent from outside, and Routed that there is known to be a route from there.
	NoOutside string
	Routed    bool
	// Send probes from a client's node, or from result.Outside.
	Send func(ctx context.Context, from string, request agent.Request) agent.Response
	// PrepareControls starts in the background what Control and TestCluster need for a stage. It may be called many times.
	PrepareControls func(result.Stage)
	// Control starts a backend of ours on the node, and returns its address. Its error may be ErrNoSandbox.
	Control func(ctx context.Context, node string) (string, error)
	// TestCluster runs the specs of a stage on the nodes where it failed and those of the clients.
	TestCluster func(ctx context.Context, stage result.Stage, nodes ...string) ClusterResult
	// LoopbackSign says what shows that the pod listens on loopback alone, or returns "".
	LoopbackSign func(ctx context.Context, pod *corev1.Pod, port int) string
	// NodeAnswers tells whether a node can be reached from outside.
	NodeAnswers func(ctx context.Context) bool
}

// ErrNoSandbox marks a pod of ours that its node could give no network.
var ErrNoSandbox = errors.New("it got no sandbox")

// ClusterResult is what the cluster's specs found.
type ClusterResult struct {
	Specs []result.Spec
	// Errors are the findings of that severity.
	Errors []result.Finding
}

// A replica is one backend of a route, and its answers to each client that policies admit.
type replica struct {
	diagnose.AppBackend
	answers answers
}

// A probedRoute holds the answers at each hop of a route.
type probedRoute struct {
	diagnose.AppRoute
	replicas                   []replica
	clusterIP, lookup, outside answers
}

func (r *probedRoute) toReplicas() (all answers) {
	for _, replica := range r.replicas {
		all = append(all, replica.answers...)
	}
	return all
}

func (r *probedRoute) throughService() answers { return slices.Concat(r.clusterIP, r.lookup) }

type checker struct {
	Prober
	path *diagnose.AppPath
	// sent holds each probe once, however many routes share it.
	sent answers
}

// Run probes every route, and sets the hops of the path. It returns an error if nothing at all could be sent.
func (p Prober) Run(ctx context.Context, path *diagnose.AppPath) error {
	c := &checker{Prober: p, path: path}
	domain := c.clusterDomain(ctx)
	var routes []*probedRoute
	for _, route := range path.Routes {
		routes = append(routes, c.plan(route, domain))
	}
	// A request from outside may take longest, and is judged last.
	var outside sync.WaitGroup
	fromOutside := c.sent.where(func(a answer) bool { return a.from == result.Outside })
	fromPods := c.sent.where(func(a answer) bool { return a.from != result.Outside })
	outside.Go(func() { c.sendAll(ctx, fromOutside) })
	c.sendAll(ctx, fromPods)
	c.describeInside(routes)
	judge := func(hop func(context.Context, *probedRoute)) {
		for _, route := range routes {
			if !path.Broken() && ctx.Err() == nil {
				hop(ctx, route)
			}
		}
	}
	// From the pod outwards, since a hop that fails makes those before it fail too.
	judge(c.judgeReplicas)
	judge(c.judgeService)
	outside.Wait()
	if unprobed := c.sent.where(answer.unprobed); len(unprobed) > 0 && len(unprobed) == len(c.sent) {
		return fmt.Errorf("could not probe: %s", unprobed[0].Detail)
	} else if len(unprobed) > 0 {
		path.Note("%d of %d probes could not be sent: %s", len(unprobed), len(c.sent), unprobed[0].Detail)
	}
	c.describeOutside(routes)
	judge(c.judgeOutside)
	return ctx.Err()
}

// clusterDomain is "" if no client's resolver tells it.
func (c *checker) clusterDomain(ctx context.Context) string {
	for _, client := range c.Clients {
		for _, suffix := range c.Send(ctx, client.Spec.NodeName, agent.Request{Kind: agent.KindResolver, Timeout: c.Waits.Probe}).Search {
			if _, domain, found := strings.Cut(strings.TrimSuffix(suffix, "."), ".svc."); found {
				return domain
			}
		}
	}
	return ""
}

func (c *checker) probe(stage result.Stage, from string, request agent.Request) *answer {
	if i := slices.IndexFunc(c.sent, func(a *answer) bool { return a.from == from && a.request == request }); i >= 0 {
		return c.sent[i]
	}
	c.sent = append(c.sent, &answer{stage: stage, from: from, request: request})
	return c.sent[len(c.sent)-1]
}

func (c *checker) request(route diagnose.AppRoute, address string) agent.Request {
	if !route.HTTP {
		return agent.Request{Kind: agent.KindConnect, Address: address, Timeout: c.Waits.Probe}
	}
	return agent.Request{Kind: agent.KindHTTP, Address: address, Host: route.Host, Path: cmp.Or(route.Path, "/"), Timeout: c.Waits.Page}
}

func (c *checker) plan(route diagnose.AppRoute, domain string) *probedRoute {
	planned := &probedRoute{AppRoute: route}
	if len(route.Backends) > mostBackends {
		c.path.Note("Only %d of %d replicas were probed.", mostBackends, len(route.Backends))
	}
	for _, backend := range route.Backends[:min(len(route.Backends), mostBackends)] {
		planned.replicas = append(planned.replicas, replica{AppBackend: backend})
	}
	for _, client := range c.Clients {
		from := client.Spec.NodeName
		if slices.ContainsFunc(route.Backends, func(backend diagnose.AppBackend) bool { return !c.path.Admits(client, backend) }) {
			continue
		}
		for i := range planned.replicas {
			r := &planned.replicas[i]
			r.answers = append(r.answers, c.probe(result.StagePod, from, c.request(route, r.HostPort())))
		}
		if service := route.Service; service != nil && service.Spec.ClusterIP != corev1.ClusterIPNone && len(route.Backends) > 0 &&
			*cmp.Or(service.Spec.InternalTrafficPolicy, new(corev1.ServiceInternalTrafficPolicyCluster)) == corev1.ServiceInternalTrafficPolicyCluster {
			at := diagnose.AppBackend{Address: service.Spec.ClusterIP, Port: int(route.ServicePort.Port)}
			planned.clusterIP = append(planned.clusterIP, c.probe(result.StageClusterIP, from, agent.Request{Kind: agent.KindConnect, Address: at.HostPort(), Timeout: c.Waits.Probe}))
		}
		if service := route.Service; service != nil && domain != "" {
			name := service.Name + "." + service.Namespace + ".svc." + domain + "."
			planned.lookup = append(planned.lookup, c.probe(result.StageDNS, from, agent.Request{Kind: agent.KindResolve, Host: name, Timeout: c.Waits.Probe}))
		}
	}
	outside := route
	outside.HTTP = route.Path != "" && (route.HTTP || route.ThroughController)
	for _, entry := range []string{route.Entry, route.TLSEntry} {
		if request := c.request(outside, entry); entry != "" && c.NoOutside == "" {
			request.AnyCertificate = entry == route.TLSEntry && outside.HTTP
			planned.outside = append(planned.outside, c.probe("", result.Outside, request))
		}
	}
	return planned
}

// sendAll repeats what got no reply, so that one lost packet is no fault.
func (c *checker) sendAll(ctx context.Context, probes answers) {
	var sending sync.WaitGroup
	for _, a := range probes {
		sending.Go(func() {
			if c.send(ctx, a); a.worthRepeating() {
				c.send(ctx, a)
			}
		})
	}
	sending.Wait()
}

// send connects before it sends a GET, whose wait is long.
func (c *checker) send(ctx context.Context, a *answer) {
	if a.from != result.Outside {
		// The controls take seconds to start, so they are prepared as soon as an answer is late.
		defer time.AfterFunc(c.Waits.Pause, func() { c.PrepareControls(a.stage) }).Stop()
	}
	if a.request.Kind == agent.KindHTTP {
		if a.Response = c.Send(ctx, a.from, agent.Request{Kind: agent.KindConnect, Address: a.request.Address, Timeout: c.Waits.Probe}); !a.works() {
			return
		}
	}
	a.Response = c.Send(ctx, a.from, a.request)
}

// describeInside words the probed hops as if none were at fault.
func (c *checker) describeInside(routes []*probedRoute) {
	var planned, throughService answers
	for _, route := range routes {
		planned, throughService = append(planned, route.toReplicas()...), append(throughService, route.throughService()...)
	}
	direct := planned.probed()
	var outcomes []string
	for _, a := range direct {
		outcomes = append(outcomes, a.outcome())
	}
	if len(direct) > 0 {
		c.path.Set(result.HopPort, direct.state(), "each replica answers pods on %s: %s", distinct(direct.sources()), distinct(outcomes))
	} else if len(planned) == 0 {
		c.path.Set(result.HopPort, result.HopSkipped, "not probed, since no port is declared or the NetworkPolicies do not admit the probe pods")
	}
	if hop := c.path.Hop(result.HopService); len(throughService.failed()) > 0 {
		c.path.Set(hop.Name, result.HopAffected, "%s", hop.Detail)
	}
}

func (c *checker) describeOutside(routes []*probedRoute) {
	var outside answers
	for _, route := range routes {
		outside = append(outside, route.outside.probed()...)
	}
	switch shown := append(outside.failed(), outside...); {
	case len(shown) > 0:
		c.path.Set(result.HopOutside, outside.state(), "%s", shown[0].evidence().Text)
	case c.path.Hop(result.HopOutside).Name != "":
		c.path.Set(result.HopOutside, result.HopSkipped, "%s", cmp.Or(c.NoOutside, "not probed"))
	}
}

func distinct(words []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), ", ")
}
