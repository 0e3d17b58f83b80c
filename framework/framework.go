// Package framework has pods, blocking probes and Gomega matchers for a plain Ginkgo It on a cluster with Linux and
// Windows nodes.
//
// It is experimental: its API may change in any release.
package framework

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/client-go/rest"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/matcher"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/internal/waits"
	"github.com/hybrid-e2e/hybrid-e2e/internal/watch"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// The systems of nodes.
const (
	Linux   = result.Linux
	Windows = result.Windows
)

// Options adapt a Framework to a cluster. The zero value suits most.
type Options struct {
	// Waits overrides waits by name, as `hybrid-e2e list waits` shows them.
	Waits map[string]time.Duration
	// Mirrors replaces the start of a stock image's name, such as registry.k8s.io.
	Mirrors map[string]string
	// PullSecrets are Secrets, as namespace/name, to pull with.
	PullSecrets []string
	// Tolerate lists the keys of taints whose nodes may be used too.
	Tolerate []string
}

// Framework is a namespace of a cluster, for one spec. Its methods fail the spec if they cannot do their job.
type Framework struct {
	env *engine.Env

	mu sync.Mutex
	// results are those of the pods and probes so far, which diagnosis compares with one another.
	results []result.Spec
	objects int
}

// New creates a namespace, which is removed when the spec ends. Call it in an It, a BeforeEach or a BeforeAll.
func New(ctx context.Context, config *rest.Config, options Options) *Framework {
	ginkgo.GinkgoHelper()
	target, err := cluster.New(config, "")
	mustSucceed(err)
	redact.RememberValues(target.Credentials()...)
	limits, err := waits.New(options.Waits)
	mustSucceed(err)
	_, err = target.Version(ctx)
	mustSucceed(err)

	// Watches and streams last until the namespace is removed.
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	ginkgo.DeferCleanup(func() { stop() })
	set := &fixtures.Set{
		Manifests: fixtures.Manifests{
			RunID: fixtures.NewRunID(), Images: fixtures.Images{Mirrors: options.Mirrors}, PullSecrets: options.PullSecrets,
		},
		Cluster: target, Waits: limits,
		Streams: probe.NewStreams(lasting, probe.MaxStreams), AgentInstaller: &probe.AgentInstaller{Stall: limits.Delivery},
	}
	set.Watch, err = watch.Start(lasting, target.Config, watch.Scope{Namespace: set.Namespace()}, set.APIRetry())
	mustSucceed(err)
	set.Layout = fixtures.NewLayout(set.Watch.Nodes(), cluster.Scope{Tolerate: options.Tolerate}, 0)
	set.Platform = cluster.PlatformOf(set.Watch.Nodes())
	ginkgo.DeferCleanup(func(ctx context.Context) error { return redact.Error(set.Close(ctx)) })
	mustSucceed(set.Open(ctx))
	go set.KeepOpen(lasting)
	return &Framework{env: &engine.Env{Set: set, Progress: reports.NewProgress(ginkgo.GinkgoWriter), Recognise: diagnose.Recognise}}
}

// Namespace returns the name of the namespace, for objects of your own.
func (f *Framework) Namespace() string { return f.env.Namespace() }

// Nodes returns the names of the ready nodes of a system. It fails the spec if there is none.
func (f *Framework) Nodes(os result.OS) []string {
	ginkgo.GinkgoHelper()
	var names []string
	for _, node := range f.env.Ready(os) {
		names = append(names, node.Name)
	}
	if len(names) == 0 {
		mustSucceed(fmt.Errorf("the cluster has no %s node that is ready and can be tested", os))
	}
	return names
}

func mustSucceed(err error) {
	ginkgo.GinkgoHelper()
	if err != nil {
		ginkgo.Fail(matcher.Explain(err.Error(), nil, ""))
	}
}
