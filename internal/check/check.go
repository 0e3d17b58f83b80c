// Package check probes the routes of a user's application, and tells its faults from the cluster's.
// It sends the application only connections and GET requests.
package check

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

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
	// Control starts a backend of ours on the node, and returns its address.
	Control func(ctx context.Context, node string) (string, error)
	// ClusterFindings runs the specs of a stage on these nodes and those of the clients, and returns their errors.
	ClusterFindings func(ctx context.Context, stage result.Stage, nodes ...string) []result.Finding
	// LoopbackSign says what shows that the pod listens on loopback alone, or returns "".
	LoopbackSign func(ctx context.Context, pod *corev1.Pod, port int) string
	// NodeAnswers tells whether a node can be reached from outside.
	NodeAnswers func(ctx context.Context) bool
}

// An answer is a probe and what came of it.
type answer struct {
	from    string
	request agent.Request
	agent.Response
}

// connected is true too of a reply that could not be used.
func (a answer) connected() bool { return a.Source != "" || a.Outcome == agent.OK }

func (a answer) unprobed() bool { return a.Outcome == agent.CouldNotProbe }

// works takes any reply but a server's error, since only the user knows what the page should be.
func (a answer) works() bool {
	return a.Outcome == agent.OK || a.Outcome == agent.BadStatus && a.Status < http.StatusInternalServerError && !a.fromHTTPSys()
}

// fromHTTPSys tells whether Windows' own HTTP service has turned the request away, having no site to give it to.
func (a answer) fromHTTPSys() bool {
	return (a.Status == http.StatusBadRequest || a.Status == http.StatusNotFound) &&
		(strings.Contains(a.Server, "Microsoft-HTTPAPI") || strings.Contains(a.Identity, "Invalid Hostname"))
}

// outcome never holds the page, which is the user's own.
func (a answer) outcome() string {
	switch {
	case a.Status != 0:
		return fmt.Sprintf("HTTP %d", a.Status)
	case a.Outcome == agent.OK, a.Outcome == agent.BadStatus:
		return "connected"
	case a.connected():
		return "connected, and then " + string(a.Outcome)
	default:
		return string(a.Outcome)
	}
}

func (a answer) asked() string {
	switch request := a.request; {
	case request.Kind == agent.KindResolve:
		return "a lookup of " + request.Host
	case request.Kind != agent.KindHTTP:
		return "a connection to " + request.Address
	case request.Host == "":
		return "GET " + request.Address + request.Path
	default:
		return "GET " + request.Host + request.Path + " at " + request.Address
	}
}

func (a answer) evidence() result.Evidence {
	text := a.asked() + ": " + a.outcome()
	if a.fromHTTPSys() {
		text += ", from " + cmp.Or(a.Server, "HTTP.sys")
	}
	if a.from == result.Outside {
		return result.Evidence{Source: "from outside", Text: text}
	}
	return result.Evidence{Source: "from a pod on " + a.from, Text: text}
}

type answers []*answer

func (all answers) where(keep func(answer) bool) answers {
	return slices.DeleteFunc(slices.Clone(all), func(a *answer) bool { return !keep(*a) })
}

func (all answers) probed() answers { return all.where(func(a answer) bool { return !a.unprobed() }) }

func (all answers) failed() answers {
	return all.probed().where(func(a answer) bool { return !a.works() })
}

func (all answers) evidence() (quoted []result.Evidence) {
	const most = 2
	for _, a := range all[:min(len(all), most)] {
		quoted = append(quoted, a.evidence())
	}
	return quoted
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
	c.sendAll(ctx, c.sent)
	if len(c.sent) > 0 && len(c.sent.probed()) == 0 {
		return fmt.Errorf("could not probe: %s", c.sent[0].Detail)
	}
	c.describe(routes)
	// From the pod outwards, since a hop that fails makes those before it fail too.
	for _, judge := range []func(context.Context, *probedRoute){c.judgeReplicas, c.judgeService, c.judgeOutside} {
		for _, route := range routes {
			if !path.Broken() && ctx.Err() == nil {
				judge(ctx, route)
			}
		}
	}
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

func (c *checker) probe(from string, request agent.Request) *answer {
	if i := slices.IndexFunc(c.sent, func(a *answer) bool { return a.from == from && a.request == request }); i >= 0 {
		return c.sent[i]
	}
	c.sent = append(c.sent, &answer{from: from, request: request})
	return c.sent[len(c.sent)-1]
}

func (c *checker) request(route diagnose.AppRoute, address string) agent.Request {
	if !route.HTTP {
		return agent.Request{Kind: agent.KindConnect, Address: address, Timeout: c.Waits.Probe}
	}
	// A site's first request may take long.
	return agent.Request{Kind: agent.KindHTTP, Address: address, Host: route.Host, Path: cmp.Or(route.Path, "/"), Timeout: c.Waits.Transfer}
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
			r.answers = append(r.answers, c.probe(from, c.request(route, r.HostPort())))
		}
		if service := route.Service; service != nil && service.Spec.ClusterIP != corev1.ClusterIPNone && len(route.Backends) > 0 &&
			*cmp.Or(service.Spec.InternalTrafficPolicy, new(corev1.ServiceInternalTrafficPolicyCluster)) == corev1.ServiceInternalTrafficPolicyCluster {
			at := diagnose.AppBackend{Address: service.Spec.ClusterIP, Port: int(route.ServicePort.Port)}
			planned.clusterIP = append(planned.clusterIP, c.probe(from, agent.Request{Kind: agent.KindConnect, Address: at.HostPort(), Timeout: c.Waits.Probe}))
		}
		if service := route.Service; service != nil && domain != "" {
			name := service.Name + "." + service.Namespace + ".svc." + domain + "."
			planned.lookup = append(planned.lookup, c.probe(from, agent.Request{Kind: agent.KindResolve, Host: name, Timeout: c.Waits.Probe}))
		}
	}
	outside := route
	outside.HTTP = route.Path != "" && (route.HTTP || route.ThroughController)
	for _, entry := range []string{route.Entry, route.TLSEntry} {
		if request := c.request(outside, entry); entry != "" && c.NoOutside == "" {
			request.AnyCertificate = entry == route.TLSEntry && outside.HTTP
			planned.outside = append(planned.outside, c.probe(result.Outside, request))
		}
	}
	return planned
}

// sendAll tries a second time what got no HTTP reply, so that one lost packet is no fault.
func (c *checker) sendAll(ctx context.Context, probes answers) {
	var sending sync.WaitGroup
	for _, a := range probes {
		sending.Go(func() {
			if a.Response = c.Send(ctx, a.from, a.request); !a.works() && a.Status == 0 {
				a.Response = c.Send(ctx, a.from, a.request)
			}
		})
	}
	sending.Wait()
}

// describe words the probed hops as if none were at fault.
func (c *checker) describe(routes []*probedRoute) {
	var direct, inside, outside answers
	for _, route := range routes {
		for _, r := range route.replicas {
			direct = append(direct, r.answers.probed()...)
		}
		inside, outside = slices.Concat(inside, route.clusterIP, route.lookup), append(outside, route.outside.probed()...)
	}
	state := func(all answers) result.HopState {
		if len(all.failed()) > 0 {
			return result.HopAffected
		}
		return result.HopOK
	}
	var outcomes, sources []string
	for _, a := range direct {
		outcomes, sources = append(outcomes, a.outcome()), append(sources, a.from)
	}
	if len(direct) > 0 {
		c.path.Set(result.HopPort, state(direct), "each replica answers pods on %s: %s", distinct(sources), distinct(outcomes))
	} else if len(c.Clients) > 0 {
		c.path.Set(result.HopPort, result.HopSkipped, "not probed, since no port is declared or the NetworkPolicies do not admit the probe pods")
	}
	if hop := c.path.Hop(result.HopService); len(inside.failed()) > 0 {
		c.path.Set(hop.Name, result.HopAffected, "%s", hop.Detail)
	}
	switch shown := append(outside.failed(), outside...); {
	case len(shown) > 0:
		c.path.Set(result.HopOutside, state(outside), "%s", shown[0].evidence().Text)
	case c.path.Hop(result.HopOutside).Name != "":
		c.path.Set(result.HopOutside, result.HopSkipped, "%s", cmp.Or(c.NoOutside, "not probed"))
	}
	if unprobed := c.sent.where(answer.unprobed); len(unprobed) > 0 {
		c.path.Note("%d of %d probes could not be sent: %s", len(unprobed), len(c.sent), unprobed[0].Detail)
	}
}

func distinct(words []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), ", ")
}
