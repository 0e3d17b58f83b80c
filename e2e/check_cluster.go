package e2e

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/check"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/suites"
)

// This file has the part of a check that tests the cluster: control backends, and specs on the same pods.

// controlsOnDemand returns a function that starts the clients' control backends in the background, and their Services
// if the stage has any. After stop, which waits for that, it starts nothing.
func (a *appRound) controlsOnDemand(ctx context.Context) (prepare func(result.Stage), stop func()) {
	var mu sync.Mutex
	var preparing sync.WaitGroup
	starting, stopStarting := context.WithCancel(ctx)
	startBackends := sync.OnceFunc(func() {
		// Whoever needs a fixture gets its error. Stop does not cancel a deployment, or clean-up could miss an object.
		_, _ = a.env.Deploy(ctx, fixtures.ProbePods)
		for _, node := range a.clients {
			preparing.Go(func() { _, _ = a.startControl(starting, node.Name) })
		}
	})
	prepare = func(stage result.Stage) {
		mu.Lock()
		defer mu.Unlock()
		if starting.Err() != nil {
			return
		}
		if startBackends(); stage == result.StageClusterIP || stage == result.StageDNS {
			_, _ = a.env.Deploy(ctx, fixtures.Services)
		}
	}
	return prepare, func() {
		mu.Lock()
		defer mu.Unlock()
		stopStarting()
		preparing.Wait()
	}
}

func (a *appRound) startControl(ctx context.Context, name string) (string, error) {
	node := a.env.Node(name)
	if node == nil || node.Unready != "" {
		return "", fmt.Errorf("the node takes no probe pod: %s", cmp.Or(a.env.Untested[name], "it is not ready"))
	}
	if failure := a.env.GivenUp(node.Pod(fixtures.Client)); failure != nil {
		return "", fmt.Errorf("%w: %w", check.ErrNoSandbox, failure)
	}
	pod := node.Pod(fixtures.Backend)
	err := a.env.DeployPod(ctx, a.env.BackendPod(node, fixtures.Backend))
	if err == nil {
		err = a.awaitRunning(ctx, pod)
	}
	if err == nil {
		err = a.env.StartServing(ctx, pod)
	}
	return cmp.Or(a.env.Watch.Pod(pod), &corev1.Pod{}).Status.PodIP, err
}

// controlChecks are the specs that tell why a stage fails. None of them opens a port to the outside.
var controlChecks = map[result.Stage][]result.Check{
	result.StageSandbox:   {result.CheckCreated},
	result.StagePod:       {result.CheckTCP, result.CheckUDP, result.CheckLarge},
	result.StageClusterIP: {result.CheckTCP, result.CheckAPIServer},
	result.StageDNS:       {result.CheckFullName},
}

// testCluster runs and diagnoses the specs of a stage that has failed on these nodes.
func (a *appRound) testCluster(ctx context.Context, stage result.Stage, nodes ...string) check.ClusterResult {
	a.progress.Note("the cluster may be at fault: running its " + string(stage) + " specs")
	a.prepareControls(stage)
	for _, name := range nodes {
		if node := a.env.Node(name); node != nil && node.Unready == "" {
			a.env.Include(node)
			for _, pod := range a.env.ProbePodsOf(node) {
				// The specs report a pod that is missing.
				_ = a.env.DeployPod(ctx, pod)
			}
		}
	}
	a.env.Progress = reports.NewProgress(io.Discard)
	a.env.SeenToFail = func(of result.Stage, from string) bool {
		// A path between pods has no Service to wait for.
		return of == result.StagePod || of == stage && slices.Contains(nodes, from)
	}
	specs := suites.All().Choose(func(spec *engine.Spec) bool {
		// Diagnosis tells a filter of one protocol from a broken path by the other protocol.
		overTCP := stage != result.StageSandbox && spec.Stage == result.StagePod && spec.Check == result.CheckTCP
		return overTCP || spec.Stage == stage && slices.Contains(controlChecks[stage], spec.Check)
	})
	found := a.runAndDiagnose(ctx, specs)
	found.Errors = slices.DeleteFunc(found.Errors, func(f result.Finding) bool { return f.ID == diagnose.IDNoWindowsNode || f.ID == diagnose.IDRefused })
	return found
}

// runAndDiagnose begins the diagnosis while the paths that fail have their last try. That diagnosis holds if the same
// paths are broken in the end.
func (a *appRound) runAndDiagnose(ctx context.Context, specs []*engine.Spec) (found check.ClusterResult) {
	runner, limits := engine.NewRunner(a.env, suites.All()), a.env.Waits
	running, ended := context.WithCancel(ctx)
	var run sync.WaitGroup
	run.Go(func() {
		defer ended()
		found.Specs = runner.Run(ctx, specs)
	})
	var early []result.Spec
	for early == nil && probe.Sleep(running, limits.Pause/4) == nil {
		// Paths that have one fault do not all start at the same moment.
		if len(runner.Overdue(specs, limits.Probe/2)) > 0 {
			early = runner.Interim(specs, 0)
			found.Errors = a.errorsOf(ctx, early, limits.Diagnosis)
		}
	}
	run.Wait()
	if early == nil || !maps.Equal(brokenPaths(early), brokenPaths(found.Specs)) {
		found.Errors = a.errorsOf(ctx, found.Specs, limits.Diagnosis)
	}
	return found
}

func brokenPaths(specs []result.Spec) map[[2]string]result.Outcome {
	broken := map[[2]string]result.Outcome{}
	for _, spec := range specs {
		for _, path := range spec.Paths {
			if path.Outcome.Broken() {
				broken[[2]string{spec.Name, engine.Ends(path)}] = path.Outcome
			}
		}
	}
	return broken
}
