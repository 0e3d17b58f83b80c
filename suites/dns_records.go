package suites

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// nameServerOf returns the HOST:PORT that the node's pods ask, or else skips the spec.
func nameServerOf(ctx context.Context, t *T, node *fixtures.Node) string {
	server := t.NameServer(ctx, node)
	if server == "" {
		t.Skip(result.SkipLacking, LacksDNSAddress, "the pod on "+node.Name+" did not say which name server it uses")
	}
	return server
}

// Each takes 16 bytes of an answer, and the agent accepts 1,232 over UDP.
const recordsBeyondUDP = 100

// recordSpecs are the DNS specs of the extended profile.
func recordSpecs() []*Spec {
	return slices.Concat(InEach(EachSystem, customDNSConfig), InEach(BetweenNodes, srvRecord), InEach(BetweenNodes, statefulSetNames), InEach(FromEachSystem, tcpFallback))
}

// The suffix is the only one, as Windows promises no more, and it is of another namespace, so that the default would not do.
func customDNSConfig(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageDNS, result.CheckDNSConfig, d), Title: fmt.Sprintf("a custom dnsConfig on %s", d.To), Profile: Extended,
		Needs: append(OnWindows(d.To, NeedFeature(cluster.FeatureWindowsDNSConfig, AssumePresent)), NeedAPIServerAddress), Pods: 1,
		After: ProbePodsRun(d, NamesResolve(Between(d.To, result.Linux))),
	}.WithPods(WithinOneNode, func(ctx context.Context, s *Steps) {
		server, _, err := net.SplitHostPort(nameServerOf(ctx, s.T, s.Node))
		if err != nil {
			return
		}
		pod, wanted := s.ClientPod(s.Node, s.Role()), s.Capabilities.APIServer
		pod.Spec.DNSPolicy = corev1.DNSNone
		pod.Spec.DNSConfig = &corev1.PodDNSConfig{Nameservers: []string{server}, Searches: []string{wanted.Namespace + ".svc." + s.Domain()}}
		s.CreatePods(ctx, pod)
		s.Step(ctx, "", func(p *Path) {
			if p.StartProber(ctx, s.Role()) {
				s.StartDeadlineAt(time.Now())
				p.Expect(ctx, s.Waits.Service, agent.Request{Kind: agent.KindResolve, Host: wanted.Name}, AnswersWith(wanted.Name, wanted.Spec.ClusterIP))
			}
		})
	})
}

func srvRecord(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageDNS, result.CheckSRV, d), Title: fmt.Sprint("the SRV record of a named port ", d), Profile: Extended,
		After: []Prerequisite{After(ByPair, result.StageDNS, result.CheckFullName, d)},
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.ServiceRoutes(), func(p *Path) {
				service := t.FullName(p.Target.Service())
				name := "_http._tcp." + service + "."
				p.Expect(ctx, t.Waits.Service, agent.Request{Kind: agent.KindSRV, Host: name}, AnswersWith(name, fmt.Sprint(service, ":", fixtures.TCPPort)))
			})
		},
	}
}

func statefulSetNames(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageDNS, result.CheckStatefulSet, d), Title: fmt.Sprint("the names of a StatefulSet's pods ", d), Profile: Extended, Pods: 2,
		Permissions: []rbacv1.PolicyRule{May("apps", "statefulsets", "create", "delete")}, After: append(ServicePathWorks(d), NamesResolve(d)),
	}.WithPods(ToOneNode, func(ctx context.Context, s *Steps) {
		s.Serve(ctx, fixtures.WithRole(s.Role()), headless)
		s.Change(func() error { return s.CreateStatefulSet(ctx, s.StatefulSet(s.Node, s.Role(), 2)) })
		s.PodNames = []string{fixtures.Replica(s.Role(), 0), fixtures.Replica(s.Role(), 1)}
		s.AwaitServing(ctx, s.Node, s.PodNames...)
		for i, pod := range s.PodNames {
			s.Step(ctx, fmt.Sprint("pod ", i), func(p *Path) { p.ReachNewName(ctx, s.FullName(pod+"."+s.Name), s.PodIP(pod), agent.HTTPPort, pod) })
		}
		s.Change(func() error { return s.DeleteStatefulSet(ctx, s.Name) })
	})
}

func headless(spec *corev1.ServiceSpec) { spec.ClusterIP = corev1.ClusterIPNone }

// The addresses are from the range for documentation, and are only looked up.
func tcpFallback(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageDNS, result.CheckTCPFallback, d), Title: fmt.Sprintf("an answer too large for UDP comes over TCP to %s", d.From), Profile: Extended,
		Permissions: []rbacv1.PolicyRule{May("", "endpoints", "create"), May("discovery.k8s.io", "endpointslices", "create")},
		After:       []Prerequisite{NamesResolve(Between(d.From, result.Linux))},
	}.WithServices(ToNamedTarget("dns"), func(ctx context.Context, s *Steps) {
		var addresses []string
		for i := range recordsBeyondUDP {
			addresses = append(addresses, fmt.Sprint("192.0.2.", i+1))
		}
		service := s.Serve(ctx, nil, headless, func(spec *corev1.ServiceSpec) { spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol} })
		s.Change(func() error { return s.PublishAddresses(ctx, service, addresses) })
		s.Step(ctx, "", func(p *Path) { resolveMany(ctx, p, s.FullName(s.Name), addresses) })
	})
}

// resolveMany wants every address from the DNS server. The pod's own resolver has to answer too, but may shorten the list.
func resolveMany(ctx context.Context, p *Path, name string, addresses []string) {
	server := nameServerOf(ctx, p.T, p.Source)
	if server == "" {
		p.Skip("its name server is not known")
		return
	}
	p.Converge(ctx, p.T.Waits.Service, func(ctx context.Context) probe.Observation {
		direct := p.Send(ctx, agent.Request{Kind: agent.KindResolve, Host: name + ".", Address: server})
		if seen := AnswersAmong(addresses, len(addresses))(direct); seen.Outcome != result.OK {
			return seen
		}
		return AnswersAmong(addresses, 1)(p.Send(ctx, agent.Request{Kind: agent.KindResolve, Host: name + "."}))
	})
	allowForNegativeCache(p)
}

// allowForNegativeCache allows for a query that comes just before its record: the server repeats its denial for up to 30 s.
func allowForNegativeCache(p *Path) {
	p.Result.Late = p.Result.Late && *p.Result.FirstSuccessSeconds > 2*p.T.Waits.Late.Seconds()
}
