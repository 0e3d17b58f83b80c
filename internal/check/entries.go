package check

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// This file judges the hops before the Service, once that is known to work.

func (r *probedRoute) nodes() (nodes []string) {
	for _, replica := range r.replicas {
		if replica.Node() != "" && !slices.Contains(nodes, replica.Node()) {
			nodes = append(nodes, replica.Node())
		}
	}
	return nodes
}

func (c *checker) judgeOutside(ctx context.Context, route *probedRoute) {
	probed, direct := route.outside.probed(), route.toReplicas().probed()
	podsHavePage := len(direct) > 0 && direct[0].Status != 0 && direct[0].Status != http.StatusNotFound
	lost := func(a answer) bool { return route.ThroughController && a.Status == http.StatusNotFound && podsHavePage }
	// A site may be served with TLS alone.
	if working := probed.where(func(a answer) bool { return a.works() && !lost(a) }); len(working) > 0 {
		c.path.Set(result.HopOutside, result.HopOK, "%s", working[0].evidence().Text)
		return
	} else if len(probed) == 0 {
		return
	}
	a, node := *append(probed.where(answer.connected), probed...)[0], append(route.nodes(), "")[0]
	evidence := []result.Evidence{a.evidence()}
	c.path.Set(result.HopOutside, result.HopAffected, "%s", evidence[0].Text)
	switch {
	case !a.connected():
		c.judgeSilence(ctx, route, a, node)
	case lost(a):
		c.path.Break(result.HopRoute, c.path.Finding("ingress-rule-not-applied", node, result.Likely, a.evidence(), direct[0].evidence()))
	case len(direct) == 0:
		c.path.Break(result.HopPort, c.path.Symptom("ingress-cannot-reach-backends", "The request from outside fails, and the pods could not be probed by themselves.",
			node, evidence, "app-server-error", "nothing-listens-on-port", "ingress-controller-cut-off"))
	case route.ThroughController:
		finding := c.path.Finding("ingress-controller-cut-off", node, result.Likely, a.evidence(), direct[0].evidence())
		finding.Cause, finding.Nodes = "The application answers other pods. "+finding.Cause, route.nodes()
		c.path.Break(result.HopController, finding)
	default:
		c.path.Break(result.HopOutside, c.path.Symptom("loadbalancer-unreachable", "The address takes a connection, and the request then fails.", node, evidence))
	}
}

// judgeSilence blames nothing where this host may simply have no way to the address.
func (c *checker) judgeSilence(ctx context.Context, route *probedRoute, a answer, node string) {
	evidence := []result.Evidence{a.evidence()}
	if ranges := route.Service.Spec.LoadBalancerSourceRanges; len(ranges) > 0 && !route.ThroughController {
		c.path.Set(result.HopOutside, result.HopSkipped, "%s; the Service admits only %s, so name such a host with --outside", evidence[0].Text, strings.Join(ranges, ", "))
		return
	}
	host, _, _ := net.SplitHostPort(a.request.Address)
	switch {
	case a.Outcome != agent.Refused && engine.IsPrivate(a.request.Address) && !c.Routed && !c.NodeAnswers(ctx):
		c.path.Set(result.HopOutside, result.HopSkipped, "neither %s nor a node answers this host: name one that has a route with --outside", host)
	case route.ThroughController:
		c.path.Break(result.HopOutside, c.path.Symptom("ingress-unreachable", "Nothing answers at the controller's address, while the application answers pods.", "", evidence))
	case route.Service.Spec.Type == corev1.ServiceTypeNodePort:
		c.path.Break(result.HopOutside, c.path.Symptom("nodeport-unreachable", "The NodePort does not answer, while the Service answers pods.", node, evidence))
	default:
		c.path.Break(result.HopOutside, c.path.Symptom("loadbalancer-unreachable", "The load balancer's address does not answer, while the Service answers pods.", node, evidence))
	}
}
