package e2e

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

// checkSelectors refuses a selector that matches no node, since the run would then test something else than was meant.
func (r *round) checkSelectors(nodes []*corev1.Node) error {
	unmatched := func(flag, selector string) error {
		return exit.Usage(fmt.Errorf("%s %q matches none of the cluster's %d nodes: see `kubectl get nodes --show-labels`", flag, selector, len(nodes)))
	}
	switch {
	case r.TargetNodes != "" && !slices.ContainsFunc(nodes, r.scope.IsTarget):
		return unmatched("--target-nodes", r.TargetNodes)
	case r.NodeSelector != "" && !slices.ContainsFunc(nodes, func(node *corev1.Node) bool { return !r.scope.Excludes(node) }):
		return unmatched("--node-selector", r.NodeSelector)
	}
	return nil
}

// keepTestingNodes has later passes test the nodes of this one, also those that a drain has left cordoned.
func (r *round) keepTestingNodes() {
	r.scope.TestedEarlier = map[string]bool{}
	for _, os := range fixtures.Systems {
		for _, node := range r.env.Nodes(os) {
			r.scope.TestedEarlier[node.Name] = true
		}
	}
}
