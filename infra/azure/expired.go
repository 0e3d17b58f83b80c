package azure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"
	"golang.org/x/sync/errgroup"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
)

const parallelRemovals = 8

// Cleanup says which expired clusters to remove, and how.
type Cleanup struct {
	DryRun bool
	// Recorded has the folder of each cluster that this user made on this machine, by the cluster's id.
	Recorded map[string]string
	// Confirm, if set, is asked once before anyone else's clusters are removed. Without it they are kept.
	Confirm  func() bool
	Progress io.Writer
}

var errUnconfirmed = errors.New("the expired clusters of others were kept: to remove them, answer yes on a terminal, or pass --yes")

// RemoveExpired removes the clusters of the subscription whose expiry has passed, unless a run here is using them.
func RemoveExpired(ctx context.Context, cfg *config.Config, cleanup Cleanup) error {
	if cfg.Azure.Subscription == "" {
		return exit.Usage(errNoSubscription)
	}
	return realEnvironment(cfg.Azure).removeExpired(ctx, cfg.Azure.Subscription, cleanup)
}

type expiredGroup struct{ name, clusterID, label string }

func (e environment) removeExpired(ctx context.Context, subscription string, cleanup Cleanup) error {
	s, err := e.open(subscription)
	if err != nil {
		return err
	}
	groups, err := all(ctx, s.groups.NewListPager(nil),
		func(page armresources.ResourceGroupsClientListResponse) []*armresources.ResourceGroup {
			return page.Value
		})
	if err != nil {
		return fmt.Errorf("listing resource groups: %w", explain(err))
	}
	own, others := e.expiredAmong(groups, cleanup)
	var refusal error
	switch {
	case len(own)+len(others) == 0:
		fmt.Fprintln(cleanup.Progress, "No cluster in the subscription is to be removed")
	case cleanup.DryRun:
		return nil
	case len(others) > 0 && (cleanup.Confirm == nil || !cleanup.Confirm()):
		others, refusal = nil, exit.Usage(errUnconfirmed)
	}
	var removals errgroup.Group
	removals.SetLimit(parallelRemovals)
	failures := make([]error, len(own)+len(others))
	for i, group := range append(own, others...) {
		fmt.Fprintln(cleanup.Progress, "Removing the resource group", group.label)
		removals.Go(func() error {
			if err := s.removeGroup(ctx, group.name, group.clusterID); err != nil {
				failures[i] = fmt.Errorf("the resource group %s is left, so run cleanup again: %w", group.label, err)
			}
			return nil
		})
	}
	return errors.Join(removals.Wait(), errors.Join(failures...), refusal)
}

// expiredAmong lists the expired groups as it sorts them. The owner's tag is no proof: many machines call their user root.
func (e environment) expiredAmong(groups []*armresources.ResourceGroup, cleanup Cleanup) (own, others []expiredGroup) {
	for _, group := range groups {
		found := expiredGroup{name: value(group.Name), clusterID: value(group.Tags[idTag])}
		found.label = plaintext.Line(found.name + " of " + value(group.Tags[ownerTag]))
		expiry, err := time.Parse(time.RFC3339, value(group.Tags[expiresTag]))
		dir, recorded := cleanup.Recorded[found.clusterID]
		switch {
		case found.clusterID == "" || err == nil && !expiry.Before(e.now()):
		case err != nil:
			fmt.Fprintf(cleanup.Progress, "Keeping the resource group %s: its tag %s is not a time\n", found.label, expiresTag)
		case recorded && infra.InUse(dir):
			fmt.Fprintf(cleanup.Progress, "Keeping the resource group %s: a run is using it\n", found.label)
		case recorded:
			own = append(own, found)
			fmt.Fprintf(cleanup.Progress, "The resource group %s expired at %s\n", found.label, expiry.Format(time.RFC3339))
		default:
			others = append(others, found)
			fmt.Fprintf(cleanup.Progress, "The resource group %s expired at %s. It was not made here, and may be in use\n", found.label, expiry.Format(time.RFC3339))
		}
	}
	return own, others
}
