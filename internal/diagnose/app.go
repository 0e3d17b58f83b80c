package diagnose

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/causes"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// App is the object of a user's that is to be followed.
type App struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Host and Path narrow the rules of an Ingress or an HTTPRoute, and are otherwise those of the GET request.
	Host string `json:"host,omitempty"`
	Path string `json:"path,omitempty"`
	// Address, as host or host:port, takes the place of the one that a controller publishes.
	Address string `json:"address,omitempty"`
}

func (a *App) String() string { return a.Kind + " " + a.Namespace + "/" + a.Name }

// AppRoute is one way to an application's pods, which objects show to be whole.
type AppRoute struct {
	// Host and Path are those of the request, which is a GET if HTTP is set, and else only a connection.
	Host, Path string
	HTTP       bool
	// Entry and TLSEntry are where clients outside connect, or are empty.
	Entry, TLSEntry string
	// ThroughController is set for a rule of an Ingress or an HTTPRoute.
	ThroughController bool
	// Service is nil for pods that none selects.
	Service     *corev1.Service
	ServicePort corev1.ServicePort
	Backends    []AppBackend
}

// AppBackend is one replica's port.
type AppBackend struct {
	// Pod is nil for an endpoint that is no pod.
	Pod     *corev1.Pod
	Address string
	Port    int
}

// HostPort is where the replica is reached.
func (b AppBackend) HostPort() string { return net.JoinHostPort(b.Address, strconv.Itoa(b.Port)) }

// Node is empty for an endpoint that is no pod.
func (b AppBackend) Node() string { return cmp.Or(b.Pod, &corev1.Pod{}).Spec.NodeName }

func (b AppBackend) String() string {
	if b.Pod == nil {
		return "endpoint " + b.Address
	}
	return podSource(b.Pod) + " on " + b.Node()
}

// AppPath is what is known of the hops between an application's clients and its port.
type AppPath struct {
	Routes []AppRoute
	// Controller holds the pods of the ingress controller, if they are known.
	Controller []*corev1.Pod

	d        *diagnosis
	hops     map[result.HopName]result.Hop
	findings []result.Finding
	notes    []string
}

var hopOrder = []result.HopName{
	result.HopOutside, result.HopAddress, result.HopController, result.HopRoute, result.HopService, result.HopEndpointSlice, result.HopPod, result.HopPort,
}

// Follow reads the hops of the snapshot's App, as far as the first that is broken. It sends nothing.
// It fails if the snapshot lacks the object itself.
func (s *Snapshot) Follow() (*AppPath, error) {
	p := &AppPath{d: &diagnosis{view: newView(s)}, hops: map[result.HopName]result.Hop{}}
	for _, unread := range s.Unread {
		if needed := []Resource{Nodes, Pods, Services, EndpointSlices, NetworkPolicies, Events}; slices.Contains(needed, Resource(unread.What)) &&
			!s.listedIn(s.App.Namespace, Resource(unread.What)) || strings.HasPrefix(unread.What, "Secret ") || strings.HasPrefix(unread.What, "Gateway ") {
			p.Note("Could not read %s, so nothing is concluded from that: %s", unread.What, unread.Reason)
		}
	}
	if !p.followObject() {
		return nil, fmt.Errorf("the %s was deleted just now, or could not be read again: repeat the command", s.App)
	}
	if !p.Broken() {
		p.Set(result.HopPort, result.HopSkipped, "not probed")
	}
	return p, nil
}

func (p *AppPath) followObject() (found bool) {
	d, key := p.d, objectKey{p.d.App.Namespace, p.d.App.Name}
	kind, workloads := d.App.Kind, d.workloadsIn(key.namespace)
	ingress := slices.IndexFunc(d.Ingresses, func(i networkingv1.Ingress) bool { return keyOf(&i.ObjectMeta) == key })
	route := slices.IndexFunc(d.HTTPRoutes, func(r HTTPRoute) bool { return keyOf(&r.Metadata) == key })
	owner := slices.IndexFunc(workloads, func(w workload) bool { return w.kind == kind && keyOf(w.meta) == key })
	switch {
	case kind == "Ingress" && ingress >= 0:
		p.followIngress(&d.Ingresses[ingress])
	case kind == "HTTPRoute" && route >= 0:
		p.followHTTPRoute(&d.HTTPRoutes[route])
	case kind == "Service" && d.services[key] != nil:
		p.followServices(p.waysInto(d.services[key]), nil)
	case kind == "Pod" && d.pods[key] != nil:
		p.followWaysTo([]*corev1.Pod{d.pods[key]})
	case owner >= 0:
		p.followWorkload(workloads[owner])
	default:
		return false
	}
	return true
}

// Set says how a hop stands.
func (p *AppPath) Set(name result.HopName, state result.HopState, format string, args ...any) {
	p.hops[name] = result.Hop{Name: name, State: state, Detail: fmt.Sprintf(format, args...)}
}

// Hop returns how a hop stands so far.
func (p *AppPath) Hop(name result.HopName) result.Hop { return p.hops[name] }

// Note says what was not read or not probed.
func (p *AppPath) Note(format string, args ...any) {
	p.notes = union(p.notes, []string{fmt.Sprintf(format, args...)})
}

// Break puts the fault at a hop, which the first finding's first evidence then describes.
func (p *AppPath) Break(name result.HopName, findings ...result.Finding) {
	if p.Broken() {
		return
	}
	detail := findings[0].Cause
	if evidence := findings[0].Evidence; len(evidence) > 0 {
		detail = evidence[0].Source + ": " + evidence[0].Text
	}
	findings[0].Severity = result.SeverityError
	p.Set(name, result.HopBroken, "%s", detail)
	p.findings = append(findings, p.findings...)
}

// Warn adds a finding that breaks no hop.
func (p *AppPath) Warn(finding result.Finding) {
	finding.Severity = result.SeverityWarning
	p.findings = append(p.findings, finding)
}

// breaks is Break for the result of a rule, and tells whether there was one.
func (p *AppPath) breaks(name result.HopName, found *draft) bool {
	if found != nil {
		p.Break(name, found.finished())
	}
	return found != nil
}

func (f *draft) finished() result.Finding {
	f.Nodes, f.Evidence = sortedSet(f.Nodes), abridge(f.Evidence)
	return f.Finding
}

// Broken tells whether the fault has been found.
func (p *AppPath) Broken() bool {
	return slices.ContainsFunc(hopOrder, func(name result.HopName) bool { return p.hops[name].State == result.HopBroken })
}

// Result ends with the broken hop.
func (p *AppPath) Result() *result.AppCheck {
	check := &result.AppCheck{SchemaVersion: result.SchemaVersion, Object: p.d.App.String(), Findings: append([]result.Finding{}, p.findings...), Notes: p.notes}
	for _, name := range hopOrder {
		if hop, onTheWay := p.hops[name]; onTheWay {
			if check.Hops = append(check.Hops, hop); hop.State == result.HopBroken {
				break
			}
		}
	}
	return check
}

// Finding words a cause for a fault on that node.
func (p *AppPath) Finding(id, node string, confidence result.Confidence, evidence ...result.Evidence) result.Finding {
	finding := causes.Get(id).Finding(p.d.osOf(node))
	finding.Severity, finding.Confidence, finding.Evidence = result.SeverityError, confidence, abridge(evidence)
	return finding
}

// Symptom is the finding of a pattern whose cause is not known. With no candidates, it takes the pattern's own.
func (p *AppPath) Symptom(id, statement, node string, evidence []result.Evidence, candidates ...string) result.Finding {
	if len(candidates) == 0 {
		candidates = patternOf(id).Candidates
	}
	found := p.d.reportSymptom(symptom{id, statement, candidates}, p.d.osOf(node), nil)
	found.Evidence = append(slices.Clone(evidence), found.Evidence...)
	return found.finished()
}

// KubectlOn returns a command on one object, quoted for the user's shell.
func (p *AppPath) KubectlOn(verb, resource string, meta *metav1.ObjectMeta, args ...string) string {
	return p.d.kubectlOn(verb, resource, meta, args...)
}

// IsWindows is false for a node that was not read.
func (p *AppPath) IsWindows(node string) bool { return p.d.isWindows(node) }

// applicationMistakes gives doctor the rules of Follow, for every application. What is not certain is a warning.
func applicationMistakes(d *diagnosis) {
	if d.Run != nil || d.pasted() {
		return
	}
	before, routed := len(d.drafts), map[objectKey]bool{}
	// Only a way whose backend has been looked up has a Service.
	checkPolicies := func(ways []way, controller []*corev1.Pod) {
		for _, way := range ways {
			if routed[way.service] = true; way.Service != nil {
				d.policyShutsOut(way.Service, d.backendsOf(way.Service, way.ServicePort), controller, false)
			}
		}
	}
	for i := range d.Ingresses {
		if ingress := &d.Ingresses[i]; d.isApplication(&ingress.ObjectMeta) {
			controller, unserved := d.controllerOf(ingress)
			ways := waysOfIngress(ingress)
			for i := 0; i < len(ways) && unserved == nil; i++ {
				d.missingBackend(&ways[i])
			}
			checkPolicies(ways, controller)
			if found := d.missingCertificate(ingress); found != nil {
				// The controller's default certificate may be the one that is meant.
				found.Severity = result.SeverityWarning
			}
		}
	}
	for i := range d.HTTPRoutes {
		if route := &d.HTTPRoutes[i]; d.isApplication(&route.Metadata) {
			gateway, unserved := d.gatewayOf(route)
			ways := waysOfHTTPRoute(route, AppRoute{})
			if unserved == nil && d.gatewayRefusal(route, gateway) == nil {
				d.routeRefusal(route, ways)
			}
			checkPolicies(ways, d.podsBehind(gateway.address()))
		}
	}
	for i := range d.Services {
		if service := &d.Services[i]; d.isApplication(&service.ObjectMeta) && len(service.Spec.Selector) > 0 && d.listed(Pods) {
			d.serviceMistakes(service, routed[keyOf(&service.ObjectMeta)] || isExposed(service))
		}
	}
	for _, found := range d.drafts[before:] {
		if found.Confidence != result.Confirmed {
			found.Severity = result.SeverityWarning
		}
	}
}
