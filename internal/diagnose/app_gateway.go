package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Gateways is the resource's name in Listed and NotFound.
const Gateways Resource = "gateways.gateway.networking.k8s.io"

// GatewayRef is a reference of the Gateway API's: to a parent, a backend or a certificate.
type GatewayRef struct {
	Kind, Namespace, Name, SectionName string
	Port                               int32
}

// HTTPRoute has the fields that are read of one.
type HTTPRoute struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		ParentRefs []GatewayRef
		Hostnames  []string
		Rules      []struct {
			Matches []struct {
				Path   struct{ Value string }
				Method string
				// Only their number is kept, since a value may be a secret.
				Headers, QueryParams []struct{}
			}
			BackendRefs []GatewayRef
		}
	}
	Status struct {
		Parents []struct{ Conditions []metav1.Condition }
	}
}

// Gateway has the fields that are read of one.
type Gateway struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		GatewayClassName string
		Listeners        []listener
	}
	Status struct {
		Addresses  []struct{ Value string }
		Conditions []metav1.Condition
		Listeners  []struct {
			Name       string
			Conditions []metav1.Condition
		}
	}
}

// Parent returns the route's first Gateway.
func (r *HTTPRoute) Parent() (GatewayRef, bool) {
	for _, parent := range r.Spec.ParentRefs {
		if parent.Namespace = cmp.Or(parent.Namespace, r.Metadata.Namespace); cmp.Or(parent.Kind, "Gateway") == "Gateway" {
			return parent, true
		}
	}
	return GatewayRef{}, false
}

type listener struct {
	Name, Hostname, Protocol string
	Port                     int
	TLS                      struct{ CertificateRefs []GatewayRef }
}

func (g *Gateway) source() string { return "Gateway " + fullName(&g.Metadata) }

func (g *Gateway) address() string {
	if g == nil || len(g.Status.Addresses) == 0 {
		return ""
	}
	return g.Status.Addresses[0].Value
}

// listenersOf returns those to which the route asks to be attached.
func (g *Gateway) listenersOf(route *HTTPRoute) []listener {
	parent, _ := route.Parent()
	return slices.DeleteFunc(slices.Clone(g.Spec.Listeners), func(l listener) bool {
		return cmp.Or(parent.SectionName, l.Name) != l.Name || parent.Port != 0 && int(parent.Port) != l.Port
	})
}

func (r *HTTPRoute) source() string { return "HTTPRoute " + fullName(&r.Metadata) }

func (p *AppPath) followHTTPRoute(route *HTTPRoute) {
	d := p.d
	p.Set(result.HopOutside, result.HopSkipped, "not probed")
	p.Set(result.HopAddress, result.HopSkipped, "no Gateway serves the route")
	gateway, unserved := d.gatewayOf(route)
	if p.breaks(result.HopController, unserved) {
		return
	}
	var entries AppRoute
	if gateway != nil {
		entries = p.followGateway(route, gateway)
	}
	if ways := waysOfHTTPRoute(route, entries); !p.Broken() && !p.breaks(result.HopRoute, d.routeRefusal(route, ways)) {
		p.followRules(ways)
	}
}

// gatewayOf returns the route's first Gateway if that was read, or why no controller serves the route.
func (d *diagnosis) gatewayOf(route *HTTPRoute) (*Gateway, *draft) {
	parent, hasParent := route.Parent()
	i := slices.IndexFunc(d.Gateways, func(g Gateway) bool { return keyOf(&g.Metadata) == objectKey{parent.Namespace, parent.Name} })
	switch {
	case len(route.Spec.ParentRefs) == 0:
		return nil, d.report("route-not-accepted").quote(route.source(), "has no parentRefs")
	case hasParent && i < 0 && (d.listed(Gateways) || slices.Contains(d.NotFound, Ref{Gateways, parent.Namespace, parent.Name})):
		return nil, d.report("route-not-accepted").quote(route.source(), "its Gateway %s/%s does not exist", parent.Namespace, parent.Name)
	case i < 0:
		return nil, nil
	}
	gateway := &d.Gateways[i]
	if accepted := meta.FindStatusCondition(gateway.Status.Conditions, "Accepted"); accepted == nil || accepted.Status == metav1.ConditionUnknown {
		return nil, d.report(idNoController).quote(gateway.source(), "no controller of the class %s has accepted it", gateway.Spec.GatewayClassName).
			fixWith(comment("Set gatewayClassName to a class that is accepted:"), d.kubectl("get", "gatewayclasses"))
	}
	return gateway, nil
}

// gatewayRefusal is what the controller says against the Gateway, or against the route's listeners.
func (d *diagnosis) gatewayRefusal(route *HTTPRoute, gateway *Gateway) *draft {
	if gateway == nil {
		return nil
	}
	for _, listener := range gateway.listenersOf(route) {
		for _, status := range gateway.Status.Listeners {
			refusal := firstFalse(status.Conditions, "ResolvedRefs")
			if refs := listener.TLS.CertificateRefs; status.Name == listener.Name && len(refs) > 0 && strings.Contains(refusal, "InvalidCertificateRef") {
				return d.report("tls-secret-missing").quote(gateway.source()+", listener "+listener.Name, "%s", refusal).
					fixWith(d.createCertificate(cmp.Or(refs[0].Namespace, gateway.Metadata.Namespace), refs[0].Name))
			}
		}
	}
	if refusal := firstFalse(gateway.Status.Conditions, "Accepted", "Programmed"); refusal != "" {
		return d.report("gateway-listener-unsupported").quote(gateway.source(), "%s", refusal).
			fixWith(comment("Correct what the conditions of the Gateway and its listeners name:"), d.kubectlOn("describe", "gateway", &gateway.Metadata))
	}
	return nil
}

// routeRefusal looks for a missing backend first, which says more than the condition that it causes.
func (d *diagnosis) routeRefusal(route *HTTPRoute, ways []way) *draft {
	for i := range ways {
		if found := d.missingBackend(&ways[i]); found != nil {
			return found
		}
	}
	for _, status := range route.Status.Parents {
		if refusal := firstFalse(status.Conditions, "Accepted", "ResolvedRefs"); refusal != "" {
			return d.report("route-not-accepted").quote(route.source(), "%s", refusal)
		}
	}
	return nil
}

func firstFalse(conditions []metav1.Condition, types ...string) string {
	for _, name := range types {
		if condition := meta.FindStatusCondition(conditions, name); condition != nil && condition.Status == metav1.ConditionFalse {
			return fmt.Sprintf("%s is False: %s: %s", name, condition.Reason, condition.Message)
		}
	}
	return ""
}

// followGateway returns the host and the entries of the listeners to which the route is attached.
func (p *AppPath) followGateway(route *HTTPRoute, gateway *Gateway) (entries AppRoute) {
	p.Controller = p.d.podsBehind(gateway.address())
	address, whole := p.followController(gateway.address(), gateway.source()+" of class "+gateway.Spec.GatewayClassName)
	if !whole || p.breaks(result.HopController, p.d.gatewayRefusal(route, gateway)) {
		return entries
	}
	for _, listener := range gateway.listenersOf(route) {
		switch entries.Host = cmp.Or(entries.Host, listener.Hostname); listener.Protocol {
		case "HTTP":
			entries.Entry = cmp.Or(entries.Entry, withPort(address, listener.Port))
		case "HTTPS":
			entries.TLSEntry = cmp.Or(entries.TLSEntry, withPort(address, listener.Port))
		}
	}
	return entries
}

func waysOfHTTPRoute(route *HTTPRoute, entries AppRoute) (ways []way) {
	host := cmp.Or(append(slices.Clone(route.Spec.Hostnames), entries.Host)...)
	for i, rule := range route.Spec.Rules {
		path, plainGET := "/", true
		for _, match := range rule.Matches[:min(1, len(rule.Matches))] {
			path, plainGET = match.Path.Value, cmp.Or(match.Method, "GET") == "GET" && len(match.Headers)+len(match.QueryParams) == 0
		}
		for j, backend := range rule.BackendRefs {
			if cmp.Or(backend.Kind, "Service") != "Service" {
				continue
			}
			w, pointer := newWay("HTTPRoute", &route.Metadata, host, path), fmt.Sprintf("/spec/rules/%d/backendRefs/%d", i, j)
			w.service, w.port = objectKey{cmp.Or(backend.Namespace, route.Metadata.Namespace), backend.Name}, intstr.FromInt32(backend.Port)
			if w.namePointer, w.portPointer = pointer+"/name", pointer+"/port"; plainGET {
				w.Entry, w.TLSEntry = entries.Entry, entries.TLSEntry
			}
			ways = append(ways, w)
		}
	}
	return ways
}
