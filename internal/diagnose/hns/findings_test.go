package hns

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// healthy returns a flannel node with one pod, and a Service with a backend there and one elsewhere.
func healthy() (*State, *Cluster) {
	nat := Policy{Type: "OutBoundNAT", ExceptionList: []string{"10.244.0.0/16", "10.96.0.0/12"}}
	state := &State{
		Node:     "win-1",
		Complete: []Part{PartNetworks, PartEndpoints, PartPolicyLists, PartRoutes},
		Networks: []Network{
			{Name: "nat", Type: "nat"},
			{Name: "External", Type: "Overlay", ManagementIP: "192.0.2.20"},
			{Name: "flannel.4096", Type: "Overlay", ManagementIP: "192.0.2.20", Subnets: []Subnet{{AddressPrefix: "10.244.1.0/24"}}},
		},
		Endpoints: []Endpoint{
			{ID: "AAAA", IPAddress: "10.244.1.5", Policies: []Policy{nat, {Type: "OutBoundNAT", Destinations: []string{"10.244.1.5"}}}},
			{ID: "BBBB", IPAddress: "10.244.0.7", IsRemoteEndpoint: true},
			{ID: "CCCC", IPAddress: "10.244.1.2", IsRemoteEndpoint: true},
		},
		PolicyLists: []PolicyList{{
			ID: "1111", References: []string{"/endpoints/aaaa", "/endpoints/bbbb"},
			Policies: []Policy{{Type: "ELB", Protocol: 6, ExternalPort: 80, InternalPort: 8080, VIPs: []string{"10.96.0.50"}, SourceVIP: "10.244.1.2"}},
		}},
		Adapters:      []Adapter{{Name: "Ethernet0 2", Status: "Up", Addresses: []string{"192.0.2.20"}}},
		DynamicPorts:  []PortRange{{"tcp", 49152, 65535}},
		ExcludedPorts: []PortRange{{"tcp", 5985, 5985}, {"tcp", 50000, 50063}, {"udp", 49152, 65535}},
		CNIConfigs:    []File{{`C:\etc\cni\net.d\10-flannel.conf`, `{"type": "flannel", "delegate": {"type": "win-overlay", "apiVersion": 2}}`}},
		Services:      []Service{{"kubelet", "Running", "Automatic"}, {"RemoteAccess", "Stopped", "Disabled"}},
	}
	pod := func(name, node, address string) corev1.Pod {
		return corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
			Spec:       corev1.PodSpec{NodeName: node}, Status: corev1.PodStatus{Phase: corev1.PodRunning, PodIP: address},
		}
	}
	return state, &Cluster{
		Taken: time.Unix(1000, 0),
		Nodes: []corev1.Node{{ObjectMeta: metav1.ObjectMeta{Name: "win-1"}, Status: corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{ContainerRuntimeVersion: "containerd://1.7.2"}}}},
		Pods:  []corev1.Pod{pod("web-a", "win-1", "10.244.1.5"), pod("web-b", "linux-1", "10.244.0.7")},
		Services: []corev1.Service{{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "web", CreationTimestamp: metav1.Unix(0, 0)},
			Spec:       corev1.ServiceSpec{ClusterIP: "10.96.0.50", Ports: []corev1.ServicePort{{Protocol: corev1.ProtocolTCP, Port: 80}}},
		}},
		EndpointSlices: []discoveryv1.EndpointSlice{{
			ObjectMeta:  metav1.ObjectMeta{Namespace: "default", Labels: map[string]string{discoveryv1.LabelServiceName: "web"}},
			AddressType: discoveryv1.AddressTypeIPv4, Ports: []discoveryv1.EndpointPort{{}},
			Endpoints: []discoveryv1.Endpoint{{Addresses: []string{"10.244.1.5"}}, {Addresses: []string{"10.244.0.7"}}},
		}},
	}
}

func TestEachFaultGivesItsFindingAndNoOther(t *testing.T) {
	g := NewWithT(t)
	reached := map[string]bool{}
	for _, test := range []struct {
		name, want string
		change     func(*State, *Cluster)
	}{
		{"healthy", "", func(*State, *Cluster) {}},
		{"no load balancer", "hns-lb-missing", func(s *State, _ *Cluster) { s.PolicyLists = nil }},
		{"one for the other protocol", "hns-lb-missing", func(s *State, _ *Cluster) { s.PolicyLists[0].Policies[0].Protocol = 17 }},
		{"load balancers not read", "", func(s *State, _ *Cluster) { s.PolicyLists, s.Complete = nil, nil }},
		{"a new Service", "", func(s *State, c *Cluster) { s.PolicyLists, c.Services[0].CreationTimestamp = nil, metav1.Unix(990, 0) }},
		{"no ready backend", "", func(s *State, c *Cluster) {
			s.PolicyLists = nil
			for i := range c.EndpointSlices[0].Endpoints {
				c.EndpointSlices[0].Endpoints[i].Conditions.Ready = new(false)
			}
		}},
		{"local policy, no local backend", "", func(s *State, c *Cluster) {
			s.PolicyLists, c.Services[0].Spec.InternalTrafficPolicy = nil, new(corev1.ServiceInternalTrafficPolicyLocal)
		}},
		{"Antrea", "", func(s *State, _ *Cluster) { s.PolicyLists, s.Networks[2].Type = nil, "Transparent" }},
		{"port reserved", "hns-lb-missing lb-port-already-reserved", func(s *State, _ *Cluster) { s.PolicyLists, s.ExcludedPorts[0] = nil, PortRange{"tcp", 80, 80} }},
		{"deleted endpoint", "stale-hns-lb-rules", func(s *State, _ *Cluster) {
			s.PolicyLists[0].References = append(s.PolicyLists[0].References, "/endpoints/dead")
		}},
		{"replaced backend", "stale-hns-lb-rules", func(_ *State, c *Cluster) { c.EndpointSlices[0].Endpoints[1].Addresses[0] = "10.244.0.8" }},
		{"backend not added", "hns-lb-update-ignored", func(s *State, _ *Cluster) { s.PolicyLists[0].References = s.PolicyLists[0].References[:1] }},
		{"old source VIP", "stale-source-vip", func(s *State, _ *Cluster) { s.PolicyLists[0].Policies[0].SourceVIP = "10.244.9.2" }},
		{"the node as source", "", func(s *State, _ *Cluster) { s.PolicyLists[0].Policies[0].SourceVIP = "192.0.2.20" }},
		{"no ports", "ephemeral-port-exhaustion", func(s *State, _ *Cluster) { s.ExcludedPorts[1] = PortRange{"tcp", 49200, 65535} }},
		{"address reused", "stale-remote-endpoint-ip-reuse", func(s *State, _ *Cluster) { s.Endpoints[2].IPAddress = "10.244.1.5" }},
		{"Calico's source VIP", "", func(s *State, _ *Cluster) {
			s.Endpoints = append(s.Endpoints, Endpoint{Name: "Calico_ep", IPAddress: "10.244.1.2"})
		}},
		{"endpoint lost", "hns-restart-lost-endpoints", func(_ *State, c *Cluster) { c.Pods[0].Status.PodIP = "10.244.1.6" }},
		{"pods not excepted", "outbound-nat-exception-missing", func(s *State, _ *Cluster) {
			s.Networks[2].Type, s.Endpoints[0].Policies[0].ExceptionList[0] = "L2Bridge", "10.244.1.0/24"
		}},
		{"Services not excepted", "outbound-nat-exception-missing", func(s *State, _ *Cluster) { s.Endpoints[0].Policies[0].ExceptionList[1] = "10.0.0.0/16" }},
		{"Services routed instead", "", func(s *State, _ *Cluster) {
			s.Endpoints[0].Policies[0].ExceptionList[1] = "10.0.0.0/16"
			s.Endpoints[0].Policies[1] = Policy{Type: "ROUTE", DestinationPrefix: "10.96.0.0/12"}
		}},
		{"all excepted", "outbound-nat-exception-too-wide", func(s *State, _ *Cluster) { s.Endpoints[0].Policies[0].ExceptionList[1] = "0.0.0.0/0" }},
		{"no pod network", "hns-network-missing", func(s *State, _ *Cluster) { s.Networks, s.PolicyLists = s.Networks[:2], nil }},
		{"no pod network and no pod", "", func(s *State, c *Cluster) { s.Networks, s.PolicyLists, c.Pods = s.Networks[:2], nil, nil }},
		{"only nat", "hns-network-missing flannel-adapter-not-found", func(s *State, _ *Cluster) { s.Networks = s.Networks[:1] }},
		{"no External", "hns-external-network-missing", func(s *State, _ *Cluster) { s.Networks = s.Networks[2:] }},
		{"self-assigned", "hns-management-address-lost", func(s *State, _ *Cluster) { s.Networks[1].ManagementIP = "169.254.3.4" }},
		{"Calico self-assigned", "calico-management-ip-timeout", func(s *State, _ *Cluster) { s.Networks[2].Name, s.Networks[2].ManagementIP = "Calico", "169.254.0.5" }},
		{"nat first", "containerd-nat-conf-shadows-cni", func(s *State, _ *Cluster) {
			s.CNIConfigs = append(s.CNIConfigs, File{`C:\etc\cni\net.d\0-containerd-nat.conflist`, `{"plugins": [{"type": "nat"}]}`})
		}},
		{"nat last", "", func(s *State, _ *Cluster) {
			s.CNIConfigs = append(s.CNIConfigs, File{`C:\etc\cni\net.d\99.conf`, `{"type": "nat"}`})
		}},
		{"old API", "win-overlay-api-version", func(s *State, _ *Cluster) { s.CNIConfigs[0].Text = `{"type": "win-overlay"}` }},
		{"service stopped", "windows-service-stopped", func(s *State, _ *Cluster) { s.Services[0].Status = "Stopped" }},
		{"on AWS", "metadata-route-lost", func(_ *State, c *Cluster) { c.Nodes[0].Spec.ProviderID = "aws:///a/i-1" }},
		{"a part not read", "windows-state-incomplete", func(s *State, _ *Cluster) { s.Problems = []string{"routes: denied"} }},
	} {
		state, cluster := healthy()
		test.change(state, cluster)
		var got []string
		for _, finding := range Findings([]State{*state}, *cluster) {
			got, reached[finding.ID] = append(got, finding.ID), true
			g.Expect(finding.Nodes).To(HaveExactElements([]string{"win-1"}), test.name)
			g.Expect(finding.Evidence[0].Source).To(HaveSuffix(" on win-1"), test.name)
		}
		g.Expect(strings.Join(got, " ")).To(Equal(test.want), test.name)
	}
	for _, cause := range Causes() {
		g.Expect(reached[cause.ID]).To(BeTrue(), "no case gives %s", cause.ID)
	}
}
