package engine

import (
	"net"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
)

// FullName is that of a Service in the run's namespace.
func (t *T) FullName(service string) string {
	return service + "." + t.Namespace() + ".svc." + t.Domain()
}

// RuleRequest asks the address for the host and path of an Ingress rule.
func RuleRequest(address string, port int, rule fixtures.Rule) agent.Request {
	if _, _, err := net.SplitHostPort(address); err != nil {
		address = net.JoinHostPort(strings.Trim(address, "[]"), strconv.Itoa(port))
	}
	return agent.Request{Kind: agent.KindHTTP, Address: address, Host: rule.Host, Path: rule.Path}
}

// ProbePodsOf names the client and the backend of a node.
func ProbePodsOf(node *fixtures.Node) []string {
	return []string{node.Pod(fixtures.Client), node.Pod(fixtures.Backend)}
}

// AtClusterIP asks a Service's ClusterIP, on its first port.
func AtClusterIP(service *corev1.Service) agent.Request {
	return Request(agent.KindHTTP, service.Spec.ClusterIP, int(service.Spec.Ports[0].Port))
}

// PodIP is "" for a pod that is gone. A probe of no host is never sent.
func (t *T) PodIP(name string) string {
	if pod := t.Watch.Pod(name); pod != nil {
		return pod.Status.PodIP
	}
	return ""
}

// ClusterIP is "" for a Service that is gone.
func (t *T) ClusterIP(name string) string {
	if service := t.Watch.Service(name); service != nil {
		return service.Spec.ClusterIP
	}
	return ""
}
