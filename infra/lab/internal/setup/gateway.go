package setup

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// gatewayAPI returns the definitions.
func gatewayAPI(dir layout.Dir, _ layout.Shape) (*addons.Addon, error) {
	definitions, err := programs.GatewayDefinitions(dir)
	if err != nil {
		return nil, fmt.Errorf("reading the Gateway API's definitions: %w", err)
	}
	addon := &addons.Addon{Name: "the Gateway API"}
	for i := range definitions {
		addon.Objects = append(addon.Objects, &definitions[i])
	}
	return addon, nil
}

func awaitGatewayClass(ctx context.Context, c *cluster.Cluster) error {
	classes := c.Dynamic.Resource(schema.GroupVersionResource{Group: "gateway.networking.k8s.io", Version: "v1", Resource: "gatewayclasses"})
	return Until(ctx, "Traefik to accept its GatewayClass", func(ctx context.Context) bool {
		class, err := classes.Get(ctx, "traefik", metav1.GetOptions{})
		if err != nil {
			return false
		}
		// The controller lists its features as it accepts the class.
		_, accepted, _ := unstructured.NestedSlice(class.Object, "status", "supportedFeatures")
		return accepted
	})
}

func policyEngine(_ layout.Dir, shape layout.Shape) (*addons.Addon, error) {
	objects, err := ownObjects("policy-engine.yaml", shape)
	return &addons.Addon{Name: "the policy engine", Objects: objects}, err
}
