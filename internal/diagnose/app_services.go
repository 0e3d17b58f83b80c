package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/nearest"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// This file has the hops from a Service to its endpoints.

const idTargetPort = "target-port-missing"

func (v *view) isApplication(meta *metav1.ObjectMeta) bool {
	return !cluster.IsSystemNamespace(meta.Namespace) && meta.Labels[cluster.RunLabel] == "" && meta.DeletionTimestamp == nil
}

func isExposed(service *corev1.Service) bool {
	return service.Spec.Type == corev1.ServiceTypeLoadBalancer || service.Spec.Type == corev1.ServiceTypeNodePort
}

func addressOfService(service *corev1.Service) string {
	for _, published := range service.Status.LoadBalancer.Ingress {
		return cmp.Or(published.IP, published.Hostname)
	}
	return ""
}

var (
	httpPortName  = regexp.MustCompile(`^(?:http|web|www)(?:$|-)`)
	otherProtocol = regexp.MustCompile(`https|tls|ssl|grpc|h2c|wss`)
)

func mayBeOtherProtocol(port corev1.ServicePort) bool {
	return otherProtocol.MatchString(port.Name+" "+*cmp.Or(port.AppProtocol, new(""))+" "+port.TargetPort.StrVal) || port.Port%1000 == 443 || port.TargetPort.IntVal%1000 == 443
}

// speaksHTTP needs a sign, since a GET request may upset another kind of server.
func speaksHTTP(port corev1.ServicePort) bool {
	usual := []int32{80, 8000, 8080}
	return !mayBeOtherProtocol(port) && (slices.Contains(usual, port.Port) || slices.Contains(usual, port.TargetPort.IntVal) ||
		slices.ContainsFunc([]string{port.Name, port.TargetPort.StrVal, *cmp.Or(port.AppProtocol, new(""))}, httpPortName.MatchString))
}

// waysInto returns the Service's TCP ports, each with the host and path of an Ingress that leads to it.
func (p *AppPath) waysInto(service *corev1.Service) (ways []way) {
	d, app := p.d, p.d.App
	for _, port := range service.Spec.Ports {
		if cmp.Or(port.Protocol, corev1.ProtocolTCP) != corev1.ProtocolTCP {
			p.Note("Port %d/%s of %s was not followed, since only TCP is.", port.Port, port.Protocol, serviceSource(service))
			continue
		}
		w := way{AppRoute: AppRoute{Service: service, ServicePort: port, Host: app.Host, Path: app.Path, HTTP: speaksHTTP(port) || app.Host+app.Path != ""}}
		for i := range d.Ingresses {
			for _, rule := range waysOfIngress(&d.Ingresses[i]) {
				if rule.service == keyOf(&service.ObjectMeta) && (rule.port == intstr.FromInt32(port.Port) || rule.port == intstr.FromString(port.Name)) {
					w.Host, w.Path, w.HTTP = cmp.Or(w.Host, rule.Host), cmp.Or(w.Path, rule.Path), !mayBeOtherProtocol(port)
				}
			}
		}
		w.Path = cmp.Or(w.Path, "/")
		ways = append(ways, w)
	}
	if service.Spec.Type == corev1.ServiceTypeExternalName {
		p.Set(result.HopService, result.HopOK, "%s is another name for %s", service.Name, service.Spec.ExternalName)
		return nil
	}
	return ways
}

// followServices goes on from the hop Service. If only is set, other pods are left out.
func (p *AppPath) followServices(ways []way, only []*corev1.Pod) {
	d := p.d
	if len(ways) > mostWays {
		p.Note("Only the first %d of %d rules and ports were followed. --host and --path choose others.", mostWays, len(ways))
		ways = ways[:mostWays]
	}
	var services, endpoints []string
	pods := only
	for _, w := range ways {
		if !w.ThroughController && isExposed(w.Service) {
			p.Set(result.HopOutside, result.HopSkipped, "not probed")
			p.Set(result.HopAddress, result.HopOK, "%s", cmp.Or(p.entryOf(w), "none yet"))
		}
		selected := d.selectedBy(w.Service)
		if len(w.Service.Spec.Selector) > 0 && d.listedIn(w.Service.Namespace, Pods) &&
			(p.breaks(result.HopService, d.selectsNothing(w.Service, true)) || p.breaks(result.HopService, d.namedPortMissing(w.Service, w.ServicePort, selected))) {
			return
		}
		if only == nil {
			pods = union(pods, selected)
		}
		services = union(services, []string{fmt.Sprintf("%s:%d to targetPort %s", w.Service.Name, w.ServicePort.Port, w.ServicePort.TargetPort.String())})
	}
	if len(ways) == 0 {
		return
	}
	p.Set(result.HopService, result.HopOK, "%s", listOf(services))
	var empty *corev1.Service
	for i := range ways {
		w := &ways[i]
		if w.Backends = d.backendsOf(w.Service, w.ServicePort); len(w.Backends) == 0 && d.listedIn(w.Service.Namespace, EndpointSlices) {
			empty = w.Service
		}
		for _, backend := range w.Backends {
			endpoints = union(endpoints, []string{backend.HostPort()})
		}
	}
	if p.Set(result.HopEndpointSlice, result.HopOK, "%s", cmp.Or(listOf(endpoints), "not read")); empty != nil {
		p.Set(result.HopEndpointSlice, result.HopAffected, "%s has no ready endpoint", empty.Name)
	}
	if p.followPods(pods); empty != nil && !p.Broken() {
		p.breaks(result.HopEndpointSlice, d.report("service-has-no-endpoints").quote(serviceSource(empty), "has no ready endpoint for a port, and its selector is %s",
			labels.FormatLabels(empty.Spec.Selector)))
	}
	for _, w := range ways {
		p.followWay(w, only)
	}
}

// followWay checks what depends on where the backends run.
func (p *AppPath) followWay(w way, only []*corev1.Pod) {
	d := p.d
	if p.Broken() {
		return
	}
	if w.Service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		if silent := d.unannounced(w.Service); silent != nil && w.ThroughController {
			p.Warn(silent.finished())
		} else if p.breaks(result.HopAddress, silent) {
			return
		}
	}
	if only != nil {
		w.Backends = slices.DeleteFunc(w.Backends, func(b AppBackend) bool { return !slices.Contains(only, b.Pod) })
	}
	if !w.ThroughController {
		w.Entry = p.entryOf(w)
	}
	var clients []*corev1.Pod
	if w.ThroughController {
		clients = p.Controller
	}
	if !p.breaks(result.HopPort, d.policyShutsOut(w.Service, w.Backends, clients, !w.ThroughController && isExposed(w.Service))) {
		p.Routes = append(p.Routes, w.AppRoute)
	}
}

// entryOf takes a NodePort on a node that has a backend, which serves it under either traffic policy.
func (p *AppPath) entryOf(w way) string {
	if address := cmp.Or(p.d.App.Address, addressOfService(w.Service)); address != "" || w.Service.Spec.Type != corev1.ServiceTypeNodePort {
		return withPort(address, int(w.ServicePort.Port))
	}
	for _, backend := range p.d.backendsOf(w.Service, w.ServicePort) {
		return withPort(p.d.nodeAddress(backend.Node()), int(w.ServicePort.NodePort))
	}
	return ""
}

// unannounced returns why a LoadBalancer Service has no address, or one at which no node answers.
func (d *diagnosis) unannounced(service *corev1.Service) *draft {
	narrow := *d.Snapshot
	narrow.Services = []corev1.Service{*service}
	// The user is waiting for this one, so it is not excused as new.
	narrow.Services[0].CreationTimestamp = metav1.Time{}
	alone := &diagnosis{view: newView(&narrow)}
	if metalLBServices(alone); len(alone.drafts) > 0 {
		return alone.drafts[0]
	}
	if addressOfService(service) == "" {
		found := d.report("lb-controller-failing").quote(serviceSource(service), "has no address").fixWith(d.kubectlOn("describe", "service", &service.ObjectMeta))
		if events := d.events("Service", &service.ObjectMeta); len(events) > 0 {
			found.quote(eventSource(events[0]), "%s", events[0].Message)
		}
		found.Confidence = result.Likely
		return found
	}
	var excluded []string
	for _, endpoint := range d.readyEndpoints()[keyOf(&service.ObjectMeta)] {
		node := d.nodes[*cmp.Or(endpoint.NodeName, new(""))]
		if node == nil || !metav1.HasLabel(node.ObjectMeta, corev1.LabelNodeExcludeBalancers) {
			return nil
		}
		excluded = append(excluded, node.Name)
	}
	if len(excluded) == 0 || service.Spec.ExternalTrafficPolicy != corev1.ServiceExternalTrafficPolicyLocal {
		return nil
	}
	return d.report("no-node-takes-local-traffic").on(excluded...).
		quote(serviceSource(service), "has externalTrafficPolicy: Local, and the nodes of its backends all have the label %s", corev1.LabelNodeExcludeBalancers).
		fixWith(d.patch("service", &service.ObjectMeta, `{"spec":{"externalTrafficPolicy":"Cluster"}}`))
}

func (v *view) backendsOf(service *corev1.Service, port corev1.ServicePort) (backends []AppBackend) {
	for _, slice := range v.slicesOf(service) {
		i := slices.IndexFunc(slice.Ports, func(p discoveryv1.EndpointPort) bool { return *cmp.Or(p.Name, new("")) == port.Name && p.Port != nil })
		if families := service.Spec.IPFamilies; i < 0 || len(families) > 0 && string(families[0]) != string(slice.AddressType) {
			continue
		}
		for _, e := range slice.Endpoints {
			if ready := e.Conditions.Ready; len(e.Addresses) > 0 && (ready == nil || *ready) {
				backend := AppBackend{Address: e.Addresses[0], Port: int(*slice.Ports[i].Port)}
				if e.TargetRef != nil {
					backend.Pod = v.pods[objectKey{service.Namespace, e.TargetRef.Name}]
				}
				backends = append(backends, backend)
			}
		}
	}
	slices.SortFunc(backends, func(a, b AppBackend) int { return strings.Compare(a.String(), b.String()) })
	return backends
}

func (v *view) slicesOf(service *corev1.Service) []*discoveryv1.EndpointSlice {
	if v.slices == nil {
		v.slices = map[objectKey][]*discoveryv1.EndpointSlice{}
		for i := range v.EndpointSlices {
			key := serviceOf(&v.EndpointSlices[i])
			v.slices[key] = append(v.slices[key], &v.EndpointSlices[i])
		}
	}
	return v.slices[keyOf(&service.ObjectMeta)]
}

func selects(service *corev1.Service, pod *corev1.Pod) bool {
	return len(service.Spec.Selector) > 0 && service.Namespace == pod.Namespace && hasLabels(pod.Labels, service.Spec.Selector)
}

func hasLabels(all, wanted map[string]string) bool {
	return labels.ValidatedSetSelector(wanted).Matches(labels.Set(all))
}

// selectedBy includes the pods that a kubelet has turned away.
func (v *view) selectedBy(service *corev1.Service) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(v.podsIn(service.Namespace)), func(pod *corev1.Pod) bool { return !selects(service, pod) })
}

// selectsNothing gives doctor, which was not asked about the Service, no finding for one that may be idle on purpose.
func (d *diagnosis) selectsNothing(service *corev1.Service, inUse bool) *draft {
	if len(d.selectedBy(service)) > 0 {
		return nil
	}
	for _, w := range d.workloadsIn(service.Namespace) {
		if hasLabels(w.podLabels, service.Spec.Selector) && d.App != nil {
			return d.withoutPods(w)
		} else if hasLabels(w.podLabels, service.Spec.Selector) {
			return nil
		}
	}
	var closest *corev1.Pod
	for _, pod := range d.podsIn(service.Namespace) {
		if closest == nil || editsToMatch(service.Spec.Selector, pod) < editsToMatch(service.Spec.Selector, closest) {
			closest = pod
		}
	}
	if !inUse && (closest == nil || slices.ContainsFunc(d.Services, func(other corev1.Service) bool { return selects(&other, closest) })) {
		return nil
	}
	found := d.report("service-selector-matches-nothing").quote(serviceSource(service), "its selector %s matches no pod", labels.FormatLabels(service.Spec.Selector))
	if !inUse {
		found.Confidence = result.Likely
	}
	if closest == nil {
		return found.quote("namespace "+service.Namespace, "has no pods")
	}
	meant := nearestSelector(service.Spec.Selector, closest)
	if found.quote("the nearest labels, of "+podSource(closest), "%s", labels.FormatLabels(lastingLabels(closest))); len(meant) > 0 {
		found.fixWith(d.patch("service", &service.ObjectMeta, `[{"op":"replace","path":"/spec/selector","value":`+toJSON(meant)+`}]`))
	}
	return found
}

// lastingLabels leaves out those that a rollout changes.
func lastingLabels(pod *corev1.Pod) map[string]string {
	lasting := maps.Clone(pod.Labels)
	maps.DeleteFunc(lasting, func(key, _ string) bool { return strings.HasSuffix(key, "-hash") || key == "pod-template-generation" })
	return lasting
}

// nearestSelector puts one of the pod's labels in the place of each of the selector's.
func nearestSelector(selector map[string]string, pod *corev1.Pod) map[string]string {
	meant, own := map[string]string{}, lastingLabels(pod)
	for key, value := range selector {
		if _, has := own[key]; !has && len(own) > 0 {
			key = slices.MinFunc(slices.Sorted(maps.Keys(own)), func(a, b string) int {
				return nearest.Distance(a+own[a], key+value) - nearest.Distance(b+own[b], key+value)
			})
		}
		if value, has := own[key]; has {
			meant[key] = value
		}
	}
	return meant
}

func editsToMatch(selector map[string]string, pod *corev1.Pod) int {
	return nearest.Distance(labels.FormatLabels(selector), labels.FormatLabels(nearestSelector(selector, pod)))
}

func declaredPorts(pod *corev1.Pod) (ports []corev1.ContainerPort) {
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		ports = append(ports, container.Ports...)
	}
	return slices.DeleteFunc(ports, func(port corev1.ContainerPort) bool {
		return cmp.Or(port.Protocol, corev1.ProtocolTCP) != corev1.ProtocolTCP
	})
}

func isTarget(port corev1.ServicePort, declared corev1.ContainerPort) bool {
	return port.TargetPort == intstr.FromInt32(declared.ContainerPort) || declared.Name != "" && port.TargetPort == intstr.FromString(declared.Name)
}

// namedPortMissing is certain, since Kubernetes looks a name up among the declared ports.
func (d *diagnosis) namedPortMissing(service *corev1.Service, port corev1.ServicePort, pods []*corev1.Pod) *draft {
	if port.TargetPort.Type != intstr.String || len(pods) == 0 || slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(declaredPorts(pod), func(declared corev1.ContainerPort) bool { return isTarget(port, declared) })
	}) {
		return nil
	}
	return d.wrongTargetPort(service, port, pods[0], UntargetedPorts(service, pods[0]))
}

// UntargetedPorts returns the ports that the pod declares, and to which the Service sends nothing.
func UntargetedPorts(service *corev1.Service, pod *corev1.Pod) (ports []int) {
	for _, declared := range declaredPorts(pod) {
		if !slices.ContainsFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return isTarget(port, declared) }) {
			ports = append(ports, int(declared.ContainerPort))
		}
	}
	return ports
}

// undeclaredPort is only likely, since a program may listen on a port that its pod does not declare.
func (d *diagnosis) undeclaredPort(service *corev1.Service, port corev1.ServicePort, pod *corev1.Pod) *draft {
	if pod == nil || len(declaredPorts(pod)) == 0 || len(UntargetedPorts(service, pod)) < len(declaredPorts(pod)) {
		return nil
	}
	found := d.wrongTargetPort(service, port, pod, UntargetedPorts(service, pod))
	found.Confidence = result.Likely
	return found
}

func (d *diagnosis) wrongTargetPort(service *corev1.Service, port corev1.ServicePort, pod *corev1.Pod, instead []int) *draft {
	var declared []string
	for _, p := range declaredPorts(pod) {
		declared = append(declared, strings.TrimSpace(fmt.Sprint(p.ContainerPort, " ", p.Name)))
	}
	found := d.report(idTargetPort).quote(serviceSource(service), "its targetPort is %s, and %s declares %s", port.TargetPort.String(), podSource(pod), cmp.Or(listOf(declared), "no port"))
	if i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == port.Name }); len(instead) > 0 {
		found.fixWith(d.patch("service", &service.ObjectMeta, fmt.Sprintf(`[{"op":"replace","path":"/spec/ports/%d/targetPort","value":%d}]`, i, instead[0])))
	}
	return found
}

// WrongTargetPort is the finding for a pod that answers on another port than the route's.
func (p *AppPath) WrongTargetPort(route AppRoute, pod *corev1.Pod, answers int, evidence ...result.Evidence) result.Finding {
	found := p.d.wrongTargetPort(route.Service, route.ServicePort, pod, []int{answers})
	found.Evidence = append(found.Evidence, evidence...)
	return found.finished()
}

// JudgeUnprobed goes by the declared ports, where no probe can show which are open.
func (p *AppPath) JudgeUnprobed() {
	for _, route := range p.Routes {
		if route.Service != nil && len(route.Backends) > 0 {
			p.breaks(result.HopService, p.d.undeclaredPort(route.Service, route.ServicePort, route.Backends[0].Pod))
		}
	}
}

// serviceMistakes reports the first that doctor can see.
func (d *diagnosis) serviceMistakes(service *corev1.Service, inUse bool) {
	var pods []*corev1.Pod
	// A Service that has endpoints is not searched for pods, which would take long in a large namespace.
	if len(d.readyEndpoints()[keyOf(&service.ObjectMeta)]) == 0 {
		if pods = d.selectedBy(service); d.selectsNothing(service, inUse) != nil || len(pods) > 0 && len(readyPods(pods)) == 0 && d.podKeptOut(pods[0]) != nil {
			return
		}
	}
	for _, port := range service.Spec.Ports {
		backends := d.backendsOf(service, port)
		switch {
		case cmp.Or(port.Protocol, corev1.ProtocolTCP) != corev1.ProtocolTCP:
		case len(backends) == 0 && (inUse || len(service.Spec.Ports) == 1):
			d.namedPortMissing(service, port, d.selectedBy(service))
		case len(backends) > 0 && inUse && d.undeclaredPort(service, port, backends[0].Pod) != nil:
			return
		case isExposed(service):
			d.policyShutsOut(service, backends, nil, true)
		}
	}
}
