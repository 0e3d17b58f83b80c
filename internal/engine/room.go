package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// room is a node's room for the pods of specs, as it was before the first of them.
type room struct {
	measure sync.Once
	size    int
	free    *semaphore.Weighted
}

func (env *Env) roomOn(ctx context.Context, node *fixtures.Node) *room {
	stored, _ := env.rooms.LoadOrStore(node.Name, &room{})
	r := stored.(*room)
	r.measure.Do(func() {
		r.size = env.Room(ctx, node)
		r.free = semaphore.NewWeighted(int64(r.size))
	})
	return r
}

// RoomForSpecs returns how many pods the specs may have on the node at one time.
func (env *Env) RoomForSpecs(ctx context.Context, node *fixtures.Node) int {
	return env.roomOn(ctx, node).size
}

// reserveRoom waits until the spec's pods fit on the target of each route, and skips the spec if they never can.
// A kubelet turns away a pinned pod that does not fit.
func (t *T) reserveRoom(ctx context.Context, routes []Route) (release func(), fits bool) {
	var held []*room
	release = func() {
		for _, room := range held {
			room.free.Release(int64(t.Spec.Pods))
		}
	}
	for _, route := range routes {
		if t.Spec.Pods == 0 || t.BlockedAmong([]Route{route}) > 0 || slices.Contains(held, t.roomOn(ctx, route.Target)) {
			continue
		}
		room := t.roomOn(ctx, route.Target)
		if room.size < t.Spec.Pods {
			t.Skip(result.SkipLacking, lacksRoom, fmt.Sprintf("it needs %d more pods on %s, and the node's pod limit, its addresses or the quota leave room for %d",
				t.Spec.Pods, route.Target.Name, room.size))
			return release, false
		}
		if room.free.Acquire(ctx, int64(t.Spec.Pods)) != nil {
			return release, false
		}
		held = append(held, room)
	}
	return release, true
}
