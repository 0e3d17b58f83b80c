package builder

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

func (b *build) install(ctx context.Context, choice *addons.Choice) error {
	addon, err := choice.Render(ctx, b.access.apiServer)
	if err != nil {
		return err
	}
	var repairs sync.WaitGroup
	defer repairs.Wait()
	ctx, cancel := context.WithTimeout(ctx, addonWait)
	defer cancel()
	for i, worker := range b.machines.Windows {
		if join := b.joinSettings(i); join.Route != nil {
			repairs.Go(func() { keepRoute(ctx, worker, join) })
		}
	}
	return addon.Install(ctx, b.access.cluster.Config)
}

// keepRoute puts back a route that we added. Windows may drop it when a CNI moves the address to a virtual switch.
func keepRoute(ctx context.Context, worker Worker, join Join) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(routeRepairInterval):
			// The machine is unreachable for a moment during the move. If it stays so, the add-on's wait says it.
			_ = worker.Reach(ctx, join)
		}
	}
}

func (b *build) awaitNodes(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readyWait)
	defer cancel()
	return retry.Until(ctx, pollInterval, func() error {
		nodes, err := b.access.cluster.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		if err := allReady(nodes.Items, b.machines.Windows); err != nil {
			return err
		}
		return addons.AwaitDNS(ctx, b.access.cluster.Config)
	})
}

func allReady(nodes []corev1.Node, workers []Worker) error {
	for _, worker := range workers {
		index := slices.IndexFunc(nodes, func(node corev1.Node) bool { return node.Name == worker.Name() })
		if index < 0 {
			return fmt.Errorf("there is no node %s", worker.Name())
		}
		if address := cluster.InternalIP(&nodes[index]); address != worker.Address().String() {
			return fmt.Errorf("%s has the address %q, not %s: it may have lost it to the CNI's virtual switch", worker.Name(), address, worker.Address())
		}
	}
	for _, node := range nodes {
		index := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady })
		if index < 0 {
			return fmt.Errorf("%s has not reported yet", node.Name)
		}
		if ready := node.Status.Conditions[index]; ready.Status != corev1.ConditionTrue {
			return fmt.Errorf("%s is not Ready: %s", node.Name, ready.Message)
		}
	}
	return nil
}
