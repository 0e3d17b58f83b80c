package addons

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/e2e-framework/klient/k8s/resources"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

const pollInterval = 250 * time.Millisecond

// Install is Apply, then Await.
func (a *Addon) Install(ctx context.Context, config *rest.Config) error {
	if err := a.Apply(ctx, config); err != nil {
		return err
	}
	return a.Await(ctx, config)
}

// Apply creates or updates the objects by server-side apply. Until ctx ends, it waits for the
// definitions and webhooks that earlier objects provide to later ones.
func (a *Addon) Apply(ctx context.Context, config *rest.Config) error {
	api, err := connect(config)
	if err != nil {
		return err
	}
	for _, object := range a.Objects {
		err := retry.Until(ctx, pollInterval, func() error {
			err := apply(ctx, api, object)
			if isPermanent(err) {
				return retry.Permanent(err)
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("applying %s %s of %s: %w", object.GetKind(), object.GetName(), a.Name, err)
		}
	}
	return nil
}

func apply(ctx context.Context, api *resources.Resources, object *unstructured.Unstructured) error {
	return api.GetControllerRuntimeClient().Apply(ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()),
		client.FieldOwner(cluster.ManagedBy), client.ForceOwnership)
}

// isPermanent is true of a refusal. A server or webhook that cannot be reached, or a kind not yet served, may come.
func isPermanent(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) ||
		apierrors.IsUnauthorized(err) || apierrors.IsRequestEntityTooLargeError(err) ||
		// The server reports a field that its schema lacks as an internal error.
		err != nil && strings.Contains(err.Error(), "failed to create typed patch object")
}

func connect(config *rest.Config) (*resources.Resources, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	api, err := resources.New(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", config.Host, err)
	}
	return api, nil
}
