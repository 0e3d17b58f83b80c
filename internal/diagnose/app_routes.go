package diagnose

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/hybrid-e2e/hybrid-e2e/internal/nearest"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// This file has the hops from an Ingress's address to its Services.

const (
	idNoController  = "class-has-no-controller"
	classAnnotation = "kubernetes.io/ingress.class"
	// mostWays is how many rules or ports of one application are followed.
	mostWays = 20
)

// A way is a rule of an Ingress or an HTTPRoute, or a port of a Service, whose later hops are still to be checked.
type way struct {
	AppRoute
	service objectKey
	port    intstr.IntOrString
	// The rule stands in owner, and these are the JSON pointers to its backend's name and port.
	kind, namePointer, portPointer string
	owner                          *metav1.ObjectMeta
	tls                            bool
}

// plainPath fits a path that is no regular expression.
var plainPath = regexp.MustCompile(`^/[\w./~%-]*$`)

// newWay probes a wildcard under a name of ours.
func newWay(kind string, owner *metav1.ObjectMeta, host, path string) way {
	w := way{kind: kind, owner: owner, AppRoute: AppRoute{Host: strings.Replace(host, "*", "hybrid-e2e", 1), ThroughController: true}}
	if path = cmp.Or(strings.TrimSuffix(path, "*"), "/"); plainPath.MatchString(path) {
		w.Path = path
	}
	return w
}

func waysOfIngress(ingress *networkingv1.Ingress) (ways []way) {
	add := func(host, path, pointer string, backend *networkingv1.IngressBackend) {
		// AWS's controller takes this port's name to mean an annotation.
		if backend == nil || backend.Service == nil || backend.Service.Port.Name == "use-annotation" {
			return
		}
		w := newWay("Ingress", &ingress.ObjectMeta, host, path)
		w.service, w.port = objectKey{ingress.Namespace, backend.Service.Name}, intstr.FromInt32(backend.Service.Port.Number)
		if backend.Service.Port.Name != "" {
			w.port = intstr.FromString(backend.Service.Port.Name)
		}
		w.namePointer, w.portPointer = pointer+"/service/name", pointer+"/service/port"
		w.tls = slices.ContainsFunc(ingress.Spec.TLS, func(tls networkingv1.IngressTLS) bool { return len(tls.Hosts) == 0 || slices.Contains(tls.Hosts, host) })
		ways = append(ways, w)
	}
	for i, rule := range ingress.Spec.Rules {
		for j := 0; rule.HTTP != nil && j < len(rule.HTTP.Paths); j++ {
			add(rule.Host, rule.HTTP.Paths[j].Path, fmt.Sprintf("/spec/rules/%d/http/paths/%d/backend", i, j), &rule.HTTP.Paths[j].Backend)
		}
	}
	add("", "/", "/spec/defaultBackend", ingress.Spec.DefaultBackend)
	return ways
}

func (p *AppPath) followIngress(ingress *networkingv1.Ingress) {
	d := p.d
	p.Set(result.HopOutside, result.HopSkipped, "not probed")
	p.Set(result.HopAddress, result.HopSkipped, "no controller serves the Ingress")
	var unserved *draft
	if p.Controller, unserved = d.controllerOf(ingress); p.breaks(result.HopController, unserved) {
		return
	}
	address, whole := p.followController(addressOfIngress(ingress), "class "+cmp.Or(classOf(ingress), "(default)"))
	if !whole {
		return
	}
	p.breaks(result.HopRoute, d.missingCertificate(ingress))
	ways := waysOfIngress(ingress)
	for i := range ways {
		if ways[i].Entry = withPort(address, 80); ways[i].tls {
			host, _, _ := net.SplitHostPort(ways[i].Entry)
			ways[i].TLSEntry = withPort(host, 443)
		}
	}
	p.followRules(ways)
}

// MissingCertificate names the TLS Secret of an Ingress.
type MissingCertificate struct {
	Namespace string `json:"namespace"`
	Ingress   string `json:"ingress"`
	Name      string `json:"name"`
}

func (d *diagnosis) missingCertificate(ingress *networkingv1.Ingress) *draft {
	for _, missing := range d.MissingCertificates {
		if missing.Namespace == ingress.Namespace && missing.Ingress == ingress.Name {
			return d.report("tls-secret-missing").
				quote("Ingress "+fullName(&ingress.ObjectMeta), "its certificate is to come from %s, which is not among the namespace's Secrets", missing.Name).
				fixWith(d.createCertificate(missing.Namespace, missing.Name))
		}
	}
	return nil
}

func (v *view) createCertificate(namespace, name string) string {
	return v.kubectl("create", "secret", "tls", name, "-n", namespace, "--cert", "tls.crt", "--key", "tls.key")
}

// withPort keeps an address's own port, and "" for no address.
func withPort(address string, port int) string {
	if _, _, err := net.SplitHostPort(address); err == nil || address == "" {
		return address
	}
	return net.JoinHostPort(address, strconv.Itoa(port))
}

func addressOfIngress(ingress *networkingv1.Ingress) string {
	for _, published := range ingress.Status.LoadBalancer.Ingress {
		return cmp.Or(published.IP, published.Hostname)
	}
	return ""
}

func classOf(ingress *networkingv1.Ingress) string {
	return cmp.Or(ingress.Annotations[classAnnotation], *cmp.Or(ingress.Spec.IngressClassName, new("")))
}

// followController sets the hops address and controller, and returns the address at which the controller is reached.
func (p *AppPath) followController(published, class string) (address string, whole bool) {
	d := p.d
	address = cmp.Or(d.App.Address, published)
	for i := range d.Services {
		service := &d.Services[i]
		if len(p.Controller) == 0 || service.Spec.Type != corev1.ServiceTypeLoadBalancer || !selects(service, p.Controller[0]) ||
			address != "" && address != addressOfService(service) {
			continue
		}
		if address = addressOfService(service); d.App.Address == "" && p.breaks(result.HopAddress, d.unannounced(service)) {
			return "", false
		}
		break
	}
	if p.Set(result.HopAddress, result.HopOK, "%s", address); address == "" {
		p.Set(result.HopAddress, result.HopSkipped, "none is published: give the controller's with --address")
	}
	switch ready := readyPods(p.Controller); {
	case len(p.Controller) == 0:
		p.Set(result.HopController, result.HopOK, "%s, whose pods were not seen", class)
	case len(ready) == 0:
		pod := p.Controller[0]
		return "", !p.breaks(result.HopController, d.report("ingress-controller-down").on(pod.Spec.NodeName).
			quote(podSource(pod), "%s, and the controller of %s has no ready pod", stateOf(pod), class).fixWith(d.kubectlOn("describe", "pod", &pod.ObjectMeta)))
	default:
		p.Controller = ready
		p.Set(result.HopController, result.HopOK, "%s, served by %s", class, podNames(ready))
	}
	return address, true
}

// commonWords tell no controller from another.
var commonWords = []string{"ingress", "controller", "gateway", "kubernetes", "k8s", "sigs", "com", "org", "net", "dev", "example", "github"}

// podsOfController goes by the words of a controller's name, such as traefik in traefik.io/ingress-controller.
func (v *view) podsOfController(controller string) []*corev1.Pod {
	pods, known := v.controllers[controller]
	if known {
		return pods
	}
	words := slices.DeleteFunc(strings.FieldsFunc(controller, func(r rune) bool { return strings.ContainsRune("./-", r) }), func(word string) bool {
		return len(word) < len("alb") || slices.Contains(commonWords, word)
	})
	for i := range v.Pods {
		pod := &v.Pods[i]
		// Most pods of nginx are plain web servers.
		named := func(word string) bool {
			return strings.Contains(pod.Name, word) && (word != "nginx" && word != "aws" || strings.Contains(pod.Name, "ingress") || strings.Contains(pod.Name, "controller"))
		}
		if slices.ContainsFunc(words, named) && isCurrent(pod) {
			pods = append(pods, pod)
		}
	}
	v.controllers[controller] = pods
	return pods
}

func (v *view) podsBehind(address string) []*corev1.Pod {
	pods, known := v.controllers[address]
	for i := 0; i < len(v.Services) && !known; i++ {
		if known = address != "" && addressOfService(&v.Services[i]) == address; known {
			pods = v.selectedBy(&v.Services[i])
		}
	}
	v.controllers[address] = pods
	return pods
}

// controllerOf returns the pods that serve the Ingress where they can be seen, or the finding that none does.
func (d *diagnosis) controllerOf(ingress *networkingv1.Ingress) ([]*corev1.Pod, *draft) {
	name, address := classOf(ingress), addressOfIngress(ingress)
	behind := d.podsBehind(address)
	if !d.listed(IngressClasses) {
		return behind, nil
	}
	class := slices.IndexFunc(d.IngressClasses, func(class networkingv1.IngressClass) bool {
		return class.Name == name || name == "" && class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true"
	})
	var named []*corev1.Pod
	if class >= 0 {
		named = d.podsOfController(d.IngressClasses[class].Spec.Controller)
	}
	// An address outlasts a change of class.
	ofAnotherClass := func(other networkingv1.IngressClass) bool {
		return class >= 0 && len(named) == 0 && len(behind) > 0 && slices.Contains(d.podsOfController(other.Spec.Controller), behind[0])
	}
	served := slices.ContainsFunc(d.Ingresses, func(other networkingv1.Ingress) bool {
		return classOf(&other) == name && addressOfIngress(&other) != ""
	})
	switch {
	case class < 0 && name != "" && ingress.Annotations[classAnnotation] == "":
		return nil, d.noController(ingress, result.Confirmed, "there is no IngressClass "+name)
	case slices.ContainsFunc(d.IngressClasses, ofAnotherClass):
		return nil, d.noController(ingress, result.Likely, "no pod runs the controller "+d.IngressClasses[class].Spec.Controller+", and its address is that of another")
	case len(behind) > 0:
		return behind, nil
	case len(named) > 0 || served || !d.listed(Pods) || d.App != nil && d.App.Address != "":
		return named, nil
	case len(d.events("Ingress", &ingress.ObjectMeta)) > 0:
		event := d.events("Ingress", &ingress.ObjectMeta)[0]
		found := d.report("lb-controller-failing").quote(eventSource(event), "%s", event.Message)
		found.Confidence = result.Likely
		return nil, found
	case class >= 0:
		return nil, d.noController(ingress, result.Likely, "no pod runs the controller "+d.IngressClasses[class].Spec.Controller+", and no Ingress of its class has an address")
	default:
		return nil, d.noController(ingress, result.Likely, "it has no address, and no IngressClass is its own or the default")
	}
}

func (d *diagnosis) noController(ingress *networkingv1.Ingress, confidence result.Confidence, why string) *draft {
	found := d.report(idNoController).quote("Ingress "+fullName(&ingress.ObjectMeta), "%s", why)
	found.Confidence = confidence
	var others []string
	for _, class := range d.IngressClasses {
		if class.Name != classOf(ingress) {
			others = append(others, class.Name)
		}
	}
	if len(others) > 0 {
		found.quote("the other IngressClasses", "%s", listOf(others))
		patch := `{"spec":{"ingressClassName":` + toJSON(nearest.To(classOf(ingress), others)) + `}}`
		if found.fixWith(d.patch("ingress", &ingress.ObjectMeta, patch)); ingress.Annotations[classAnnotation] != "" {
			found.fixWith(d.kubectlOn("annotate", "ingress", &ingress.ObjectMeta, classAnnotation+"-"), found.Fix)
		}
	}
	return found
}

// followRules goes on from the hop route.
func (p *AppPath) followRules(ways []way) {
	app, all := p.d.App, len(ways)
	if app.Host+app.Path != "" {
		ways = requested(ways, app.Host, app.Path)
	}
	if len(ways) == 0 && all > 0 {
		p.breaks(result.HopRoute, p.d.report("ingress-rule-not-applied").quote(app.String(), "none of its %d rules is for %s%s", all, app.Host, app.Path))
	}
	var rules []string
	for i := range ways {
		w := &ways[i]
		if p.Broken() || p.breaks(result.HopRoute, p.d.missingBackend(w)) {
			return
		}
		rules = union(rules, []string{fmt.Sprintf("%s%s to %s:%s", cmp.Or(w.Host, "*"), w.Path, w.service.name, w.port.String())})
		// The controller speaks HTTP to its backends, unless their port says otherwise.
		w.HTTP = w.Service != nil && !mayBeOtherProtocol(w.ServicePort)
	}
	if p.Broken() {
		return
	}
	p.Set(result.HopRoute, result.HopOK, "%s", cmp.Or(listOf(rules), "no rule leads to a Service"))
	p.followServices(slices.DeleteFunc(ways, func(w way) bool { return w.Service == nil }), nil)
}

// requested keeps the rules that would take a request, which then has that host and path.
func requested(ways []way, host, path string) []way {
	ways = slices.DeleteFunc(ways, func(w way) bool {
		_, domain, _ := strings.Cut(host, ".")
		return host != "" && w.Host != "" && w.Host != host && w.Host != "hybrid-e2e."+domain || !strings.HasPrefix(cmp.Or(path, w.Path), w.Path)
	})
	if path != "" && len(ways) > 0 {
		ways = []way{slices.MaxFunc(ways, func(a, b way) int { return cmp.Or(len(a.Path)-len(b.Path), len(a.Host)-len(b.Host)) })}
	}
	for i := range ways {
		ways[i].Host, ways[i].Path = cmp.Or(host, ways[i].Host), cmp.Or(path, ways[i].Path)
	}
	return ways
}

// missingBackend also gives the way its Service and port, if they were read.
func (d *diagnosis) missingBackend(w *way) *draft {
	service, source := d.services[w.service], w.kind+" "+fullName(w.owner)
	replace := func(pointer, value string) string {
		return d.patch(strings.ToLower(w.kind), w.owner, `[{"op":"replace","path":"`+pointer+`","value":`+value+`}]`)
	}
	if service == nil {
		if !d.listedIn(w.service.namespace, Services) {
			return nil
		}
		var names []string
		for key := range d.services {
			if key.namespace == w.service.namespace {
				names = append(names, key.name)
			}
		}
		found := d.report("backend-service-missing").quote(source, "sends %s%s to the Service %s, which does not exist", w.Host, w.Path, w.service)
		if name := nearest.To(w.service.name, sortedSet(names)); name != "" {
			found.quote("the Service with the nearest name", "%s", name).fixWith(replace(w.namePointer, toJSON(name)))
		}
		return found
	}
	var ports []string
	for _, port := range service.Spec.Ports {
		if port.Protocol != corev1.ProtocolUDP && (w.port == intstr.FromInt32(port.Port) || w.port == intstr.FromString(port.Name)) {
			w.Service, w.ServicePort = service, port
			return nil
		}
		ports = append(ports, strings.TrimSpace(fmt.Sprint(port.Port, " ", port.Name)))
	}
	if len(ports) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	number := fmt.Sprint(service.Spec.Ports[0].Port)
	if w.kind == "Ingress" {
		number = `{"number":` + number + `}`
	}
	return d.report("backend-port-missing").
		quote(source, "sends %s%s to port %s of the Service %s, which has only %s", w.Host, w.Path, w.port.String(), service.Name, listOf(ports)).
		fixWith(replace(w.portPointer, number))
}
