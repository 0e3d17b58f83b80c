package churn

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	podsInGeneration = 2
	// No API asks for an address, so pods are replaced until one comes round. Some IPAMs first go through a whole /24.
	fewGenerations  = 8 / podsInGeneration
	manyGenerations = 2 * 256 / podsInGeneration
)

// fromBothSystems requires the ClusterIP path from whichever system a path starts on.
func fromBothSystems(to result.OS) []Prerequisite {
	return slices.Concat(ServicePathWorks(Between(result.Linux, to)), ServicePathWorks(Between(result.Windows, to)))
}

// It is serial, or another spec's pod could take the address.
func addressReuse(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageChurn, result.CheckAddressReuse, d), Title: fmt.Sprintf("a new %s pod is reached at a deleted pod's address", d.To), Profile: Extended,
		Windows: true, Serial: true, Pods: podsInGeneration, Needs: []Need{NeedFeature(FeatureAddressReuse, AssumePresent)}, After: fromBothSystems(d.To),
		Announce: fmt.Sprintf("replace pods, %d at a time, until an address is used again", podsInGeneration),
	}.WithPods(ToOneNode, func(ctx context.Context, s *Steps) {
		service := s.Serve(ctx, fixtures.WithRole(s.Role()))
		if pods, newOwner, node := replaceUntilReused(ctx, s, service); newOwner != "" {
			s.Planned = RoutesTo(node, s.SampledSources())
			s.Reach(ctx, "the pod", Request(agent.KindHTTP, s.PodIP(newOwner), agent.HTTPPort), newOwner)
			expectBackends(ctx, s, "its Service", service, pods...)
		}
	})
}

// startGeneration uses two nodes if it can: where addresses move between nodes, a stale entry does most harm.
func startGeneration(ctx context.Context, s *Steps) []string {
	nodes := generationNodes(ctx, s)
	var pods []*corev1.Pod
	for i := range podsInGeneration {
		pods = append(pods, s.ReplicaPod(nodes[i%len(nodes)], s.Role(), len(s.PodNames)+i))
	}
	names := s.CreatePods(ctx, pods...)
	for i, name := range names {
		s.AwaitServing(ctx, nodes[i%len(nodes)], name)
	}
	return names
}

func generationNodes(ctx context.Context, s *Steps) []*fixtures.Node {
	for _, node := range s.OtherNodes() {
		if s.BlockedAmong(RoutesTo(node, s.SampledSources())) == 0 && s.RoomForSpecs(ctx, node) > 0 {
			return []*fixtures.Node{s.Node, node}
		}
	}
	return []*fixtures.Node{s.Node}
}

// replaceUntilReused returns the last generation, and the pod of it that has an earlier one's address. If none has, it skips the spec.
func replaceUntilReused(ctx context.Context, s *Steps, service *corev1.Service) (last []string, newOwner string, node *fixtures.Node) {
	generations, kind, advice := fewGenerations, result.SkipOptIn, ": to go on for longer, pass --feature "+FeatureAddressReuse+"=true"
	if s.Features[FeatureAddressReuse] {
		generations, kind, advice = manyGenerations, result.SkipLacking, ""
	}
	var freed []string
	pods := startGeneration(ctx, s)
	for generation := range generations {
		// An address counts once every node has used it, and so holds state about it.
		if generation < fewGenerations {
			expectBackends(ctx, s, fmt.Sprint("generation ", generation+1), service, pods...)
			for _, pod := range pods {
				freed = append(freed, s.PodIP(pod))
			}
		}
		s.Change(func() error { return ForEach(ctx, pods, s.DeletePodAndWait) })
		if pods = startGeneration(ctx, s); s.Stopped {
			return nil, "", nil
		}
		if i := slices.IndexFunc(pods, func(pod string) bool { return slices.Contains(freed, s.PodIP(pod)) }); i >= 0 {
			nodes := generationNodes(ctx, s)
			return pods, pods[i], nodes[i%len(nodes)]
		}
	}
	s.Skip(kind, FeatureAddressReuse, fmt.Sprintf("none of %d new pods got a freed address%s", generations*podsInGeneration, advice))
	return nil, "", nil
}
