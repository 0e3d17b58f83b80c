package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
)

const (
	// Without DSR, each Service takes ports from every Windows node.
	specsWithServices = 8
	// For each system. A cloud's node may have room for only 30 pods.
	specsWithPods   = 3
	podsPerSpec     = 4
	parallelChanges = 16
)

// Steps is a run of a spec that makes objects of its own, changes them and probes after each change.
// Once a step has failed the later ones do nothing, and the objects stay for diagnosis.
type Steps struct {
	*T
	// Name is that of the spec's Service, and the role of its pods.
	Name    string
	Planned []Route
	// Node is the target of the routes, if they have one.
	Node *fixtures.Node
	// Followed is nil unless Follow began the steps. Each step then has paths of its own.
	Followed Paths

	Stopped            bool
	services, PodNames []string
}

// WithServices completes a spec that makes only Services.
func (s Spec) WithServices(plan routePlan, run func(context.Context, *Steps)) *Spec {
	s.Permissions = append(s.Permissions, May("", "services", "update", "delete"))
	s.steps = run
	s.Run = func(ctx context.Context, t *T) { t.runSteps(ctx, plan(t), "Services", specsWithServices, run) }
	return s.announcing(fmt.Sprintf("create, change and delete Services, for %d specs at a time", specsWithServices))
}

// WithPods completes a spec that makes pods too.
func (s Spec) WithPods(plan routePlan, run func(context.Context, *Steps)) *Spec {
	s.Permissions = append(s.Permissions, May("", "services", "delete"), May("", "pods", "patch", "delete"))
	s.steps, s.Pods = run, cmp.Or(s.Pods, podsPerSpec)
	s.Run = func(ctx context.Context, t *T) { t.runSteps(ctx, plan(t), string(s.To), specsWithPods, run) }
	return s.announcing(fmt.Sprintf("start and delete more pods, up to %d at a time on a node", podsPerSpec*specsWithPods))
}

func (s *Spec) announcing(unlessItHasItsOwn string) *Spec {
	if s.Announce == "" {
		s.Announce = unlessItHasItsOwn
	}
	return s
}

// May is a permission that a spec needs.
func May(group, resource string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: verbs}
}

// runSteps waits until fewer than limit specs of its kind are running. It makes nothing if no route can be tried.
func (t *T) runSteps(ctx context.Context, routes []Route, kind string, limit int, run func(context.Context, *Steps)) {
	if t.BlockedAmong(routes) == len(routes) {
		t.Each(ctx, routes, func(*Path) {})
		return
	}
	stored, _ := t.slots.LoadOrStore(kind, make(chan struct{}, limit))
	slots := stored.(chan struct{})
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return
	}
	release, fits := t.reserveRoom(ctx, routes)
	defer release()
	if !fits {
		return
	}
	words := strings.Fields(fmt.Sprint(t.Spec.Check, " ", t.Spec.From, " ", t.Spec.To))
	s := &Steps{T: t, Name: strings.Join(words, "-") + t.NameSuffix(), Planned: routes, Node: routes[0].Target}
	run(ctx, s)
	if ctx.Err() != nil && !t.AnyBroken() {
		// The steps that passed are not the whole spec.
		t.Error(context.Cause(ctx))
	}
	if !s.Stopped {
		// What is left goes with the namespace.
		_ = errors.Join(ForEach(ctx, s.services, t.DeleteService), ForEach(ctx, s.PodNames, s.DeletePodAndWait))
	}
}

// ForEach changes the items side by side.
func ForEach[Item string | *corev1.Pod | *corev1.Service](ctx context.Context, items []Item, do func(context.Context, Item) error) error {
	var group errgroup.Group
	group.SetLimit(parallelChanges)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}

// Change alters the cluster, which starts the deadline of the next step.
func (s *Steps) Change(alter func() error) {
	if s.Stopped {
		return
	}
	if err := alter(); err != nil {
		if s.Stopped = true; s.Followed == nil {
			s.Error(err)
		}
		s.Followed.NoError(err)
	}
	s.StartDeadlineAt(time.Now())
}

// Step tries each of the spec's routes.
func (s *Steps) Step(ctx context.Context, variant string, try func(*Path)) {
	if s.Followed == nil {
		s.StepOn(ctx, s.Planned, variant, try)
	}
	s.Followed.Each(func(p *Path) {
		try(p)
		p.NoteStep(variant)
	})
}

// StepOn is Step for other routes than the spec's own.
func (s *Steps) StepOn(ctx context.Context, routes []Route, variant string, try func(*Path)) {
	if !s.Stopped {
		s.Each(ctx, InVariants(routes, variant), try)
		s.Stopped = s.AnyBroken()
	}
}

// Backend is the lasting backend on the spec's node.
func (s *Steps) Backend() string { return s.Node.Pod(fixtures.Backend) }

// OtherNodes are the rest of that node's pool.
func (s *Steps) OtherNodes() []*fixtures.Node {
	return slices.DeleteFunc(s.Pool(s.Spec.To), func(node *fixtures.Node) bool { return node == s.Node })
}

// Reach is a step in which the pod has to answer.
func (s *Steps) Reach(ctx context.Context, variant string, request agent.Request, pod string) {
	s.Step(ctx, variant, func(p *Path) { p.Reach(ctx, s.Waits.Service, request, pod) })
}
