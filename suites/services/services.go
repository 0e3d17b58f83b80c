// Package services holds the specs of less common Service settings.
package services

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Specs returns the specs of this area.
func Specs() []*Spec {
	return slices.Concat(
		InEach(WithinNodes, hairpin), InEach(BetweenNodes, sessionAffinity), InEach(BetweenNodes, severalPorts), InEach(BetweenNodes, externalName),
		InEach(FromEachSystem, mixedBackends), InEach(BetweenNodes, sharedBackend), InEach(BetweenNodes, noBackends), InEach(BetweenNodes, recreated),
	)
}

func hairpin(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageService, result.CheckHairpin, d), Title: fmt.Sprint("a pod reaches itself through its Service ", d), Profile: Extended,
		After: ServicePathWorks(d),
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.ServiceRoutes(), func(p *Path) {
				if p.StartProber(ctx, fixtures.Backend) {
					TCP.ReachService(ctx, p)
				}
			})
		},
	}
}

func sessionAffinity(d Direction) *Spec {
	plan := func(t *T) []Route {
		if len(t.Sampled(d.To)) < 2 {
			return nil
		}
		return ToNamedTarget("service")(t)
	}
	return Spec{
		Key: KeyOf(result.StageService, result.CheckSessionAffinity, d), Title: fmt.Sprint("session affinity keeps to one backend ", d), Profile: Extended,
		Needs: OnWindows(d.From, needAffinityBuild), After: []Prerequisite{EveryBackendWorks(d.From, d.To)},
	}.WithServices(plan, func(ctx context.Context, s *Steps) {
		service := s.Serve(ctx, fixtures.PooledBackends().Of(d.To), func(spec *corev1.ServiceSpec) { spec.SessionAffinity = corev1.ServiceAffinityClientIP })
		s.Step(ctx, "", func(p *Path) {
			// The source's node is the one that balances.
			if p.Source.OS == result.Windows && !hasAffinity(p.Source) {
				p.Skip(noAffinity)
				return
			}
			p.SampleBackends(ctx, AtClusterIP(service), ReachesOne, BackendsOf(s.Pool(d.To)...)...)
		})
	})
}

// The ports cross over, so that a proxy that ignores a targetPort, or mixes two up, reaches the wrong one.
func severalPorts(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckSeveralPorts, d), Title: fmt.Sprint("several and named ports ", d), Profile: Extended,
		After: ServicePathWorks(d),
	}.WithServices(ToOneNode, func(ctx context.Context, s *Steps) {
		service := s.Serve(ctx, fixtures.BackendOn(s.Node), func(spec *corev1.ServiceSpec) {
			spec.Ports = []corev1.ServicePort{
				{Name: "by-name", Port: agent.SecondHTTPPort, TargetPort: intstr.FromString("http")},
				{Name: "by-number", Port: agent.HTTPPort, TargetPort: intstr.FromInt32(agent.SecondHTTPPort)},
			}
		})
		reachPort(ctx, s, "by name", Request(agent.KindHTTP, service.Spec.ClusterIP, agent.SecondHTTPPort), agent.HTTPPort)
		reachPort(ctx, s, "by number", Request(agent.KindHTTP, service.Spec.ClusterIP, agent.HTTPPort), agent.SecondHTTPPort)
	})
}

func reachPort(ctx context.Context, s *Steps, variant string, request agent.Request, port int) {
	s.Step(ctx, variant, func(p *Path) {
		p.Backend = s.Backend()
		p.Expect(ctx, s.Waits.Service, request, AnsweredOn(p.Backend, port))
	})
}

// The name leads to a Service of the run, so that nothing beyond the cluster is needed.
func externalName(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckExternalName, d), Title: fmt.Sprint("an ExternalName ", d), Profile: Extended,
		After: append(ServicePathWorks(d), NamesResolve(d)),
	}.WithServices(ToOneNode, func(ctx context.Context, s *Steps) {
		s.Serve(ctx, nil, func(spec *corev1.ServiceSpec) {
			spec.Type, spec.ExternalName = corev1.ServiceTypeExternalName, s.FullName(s.Node.Service())
		})
		s.Step(ctx, "", func(p *Path) {
			p.ReachNewName(ctx, s.FullName(s.Name), s.ClusterIP(s.Node.Service()), fixtures.TCPPort, s.Backend())
		})
	})
}

func mixedBackends(d Direction) *Spec {
	plan := func(t *T) []Route {
		if len(t.Pool(OtherSystem(d.From))) == 0 {
			return nil
		}
		return ToNamedTarget("service")(t)
	}
	return Spec{
		Key: KeyOf(result.StageService, result.CheckMixedBackends, d), Title: fmt.Sprintf("backends of both systems in one Service, from %s", d.From), Profile: Extended,
		Windows: true, After: []Prerequisite{EveryBackendWorks(d.From, result.Linux), EveryBackendWorks(d.From, result.Windows)},
	}.WithServices(plan, func(ctx context.Context, s *Steps) {
		service := s.Serve(ctx, fixtures.PooledBackends())
		backends := BackendsOf(slices.Concat(s.Pool(result.Linux), s.Pool(result.Windows))...)
		s.Step(ctx, "", func(p *Path) { p.SampleBackends(ctx, AtClusterIP(service), ReachesEach, backends...) })
	})
}

func sharedBackend(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckSharedBackend, d), Title: fmt.Sprint("one of two Services on a backend outlives the other ", d), Profile: Extended,
		After: ServicePathWorks(d),
	}.WithServices(ToOneNode, func(ctx context.Context, s *Steps) {
		kept, other := s.TemporaryService(s.Name, fixtures.BackendOn(s.Node)), s.TemporaryService(s.Name+"-other", fixtures.BackendOn(s.Node))
		s.CreateServices(ctx, kept, other)
		s.Reach(ctx, "the first", AtClusterIP(kept), s.Backend())
		s.Reach(ctx, "the second", AtClusterIP(other), s.Backend())
		s.RemoveService(ctx, other.Name)
		// Until a node has dropped the one, the other's working shows nothing.
		s.Step(ctx, "the second, deleted", func(p *Path) { p.Expect(ctx, s.Waits.Service, AtClusterIP(other), NotAnsweredBy(s.Backend())) })
		s.Reach(ctx, "the first, alone", AtClusterIP(kept), s.Backend())
	})
}

// Linux refuses a connection to such a Service, and Windows lets it time out. Either will do.
func noBackends(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckNoBackends, d), Title: fmt.Sprint("a Service with no backends gives no answer ", d), Profile: Extended,
		After: ServicePathWorks(d),
	}.WithServices(ToOneNode, func(ctx context.Context, s *Steps) {
		service := s.Serve(ctx, fixtures.BackendOn(s.Node))
		s.Reach(ctx, "before", AtClusterIP(service), s.Backend())
		s.EditService(ctx, func(spec *corev1.ServiceSpec) { spec.Selector = fixtures.WithRole("none") })
		s.Step(ctx, "with none", func(p *Path) { p.Expect(ctx, s.Waits.Service, AtClusterIP(service), NotAnsweredBy(s.Backend())) })
		s.EditService(ctx, func(spec *corev1.ServiceSpec) { spec.Selector = fixtures.BackendOn(s.Node) })
		s.Reach(ctx, "after", AtClusterIP(service), s.Backend())
	})
}

// The second Service has the name and address of the first but another target port, which tells its rules from stale ones.
func recreated(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckRecreate, d), Title: fmt.Sprint("a Service that is deleted and made again ", d), Profile: Extended,
		After: ServicePathWorks(d),
	}.WithServices(ToOneNode, func(ctx context.Context, s *Steps) {
		first, second := s.Serve(ctx, fixtures.BackendOn(s.Node)), s.TemporaryService(s.Name, fixtures.BackendOn(s.Node))
		reachPort(ctx, s, "before", AtClusterIP(first), agent.HTTPPort)
		s.RemoveService(ctx, s.Name)
		second.Spec.ClusterIP, second.Spec.Ports[0].TargetPort = first.Spec.ClusterIP, intstr.FromInt32(agent.SecondHTTPPort)
		s.Change(func() error {
			if err := s.CreateAndReadService(ctx, second); !apierrors.IsInvalid(err) {
				return err
			}
			// Another Service took the address meanwhile.
			second.Spec.ClusterIP = ""
			return s.CreateAndReadService(ctx, second)
		})
		reachPort(ctx, s, "after", AtClusterIP(second), agent.SecondHTTPPort)
	})
}
