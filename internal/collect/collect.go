// Package collect takes a snapshot of a cluster for diagnosis. It changes nothing, and never reads a Secret's content.
package collect

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
)

// Options say what to collect. The zero value suits a cluster on which nothing was run.
type Options struct {
	// Namespace holds a run's fixtures. It defaults to Run's.
	Namespace string
	// Run, if set, is redacted into the snapshot, and the logs of the nodes on its broken paths are read first.
	// The snapshot then holds nothing of other tenants.
	Run *diagnose.Run
	// App, if set, is the one application that the snapshot is for. Its kind is as FindApp spells it.
	App *diagnose.App
	// NameSuffix is part of the name of each of the run's objects, if its namespace holds other people's too.
	NameSuffix string
	// PinContext makes fixes name the context. Set it if the user chose one.
	PinContext bool
	// SkipLogs leaves out the logs, which are the slow part where a kubelet does not answer.
	SkipLogs bool
	// Extend, if set, adds to the snapshot before other tenants' data and secrets are taken out of it.
	Extend func(*diagnose.Snapshot)
}

// Take reads what the rules need, and returns it redacted. What it may not or cannot read is listed in the snapshot's Unread:
// it fails only if the API server does not answer or refuses the credentials, or if ctx ends.
func Take(ctx context.Context, target *cluster.Cluster, options Options) (*diagnose.Snapshot, error) {
	server, err := greet(ctx, target)
	if err != nil {
		return nil, err
	}
	snapshot := &diagnose.Snapshot{
		Taken: server.now(), KubernetesVersion: server.version, Run: options.Run,
		Context: target.Context, PinContext: options.PinContext, Shell: UserShell(),
	}
	if options.Run == nil && options.Namespace != "" {
		snapshot.Run = &diagnose.Run{Namespace: options.Namespace}
	}
	c := &collector{Cluster: target, snapshot: snapshot}
	if snapshot.Run != nil {
		c.namespace = cmp.Or(options.Namespace, snapshot.Run.Namespace)
	} else if options.App != nil {
		c.namespace = options.App.Namespace
	}

	readers := c.objectReaders(ctx)
	if snapshot.Run == nil {
		readers = append(readers, c.applicationReaders(ctx, options.App)...)
	}
	together(readers...)
	slices.SortStableFunc(snapshot.Custom, func(a, b diagnose.CustomObject) int {
		return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind))
	})
	tenants := tenantFilter{runNamespace: c.namespace, nameSuffix: options.NameSuffix, tenants: map[string]bool{}}
	if options.Run != nil {
		tenants.dropObjects(snapshot)
	}
	needs := snapshot.Needs()
	if options.SkipLogs {
		needs.Logs = nil
	}
	together(
		func() { c.readConfigMaps(ctx, needs.ConfigMaps) },
		func() { c.reviewAccess(ctx, needs.AccessReviews) },
		func() { c.readLogs(ctx, needs.Logs) },
		func() {
			if snapshot.Run == nil {
				c.findMissingCertificates(ctx, options.App)
			}
		},
	)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if options.Extend != nil {
		options.Extend(snapshot)
	}
	if options.Run != nil {
		tenants.dropMentions(snapshot)
	}

	slices.Sort(snapshot.Listed)
	slices.Sort(snapshot.Served)
	slices.SortFunc(snapshot.Unread, func(a, b diagnose.Unread) int { return cmp.Compare(a.What, b.What) })
	if snapshot, err = snapshot.Redacted(); err == nil {
		// It holds only names, which must stay as they are.
		snapshot.App = options.App
	}
	return snapshot, err
}

// UserShell guesses the shell into which the user will paste a fix. Git Bash and its like set SHELL on Windows too.
func UserShell() diagnose.Shell {
	if runtime.GOOS == "windows" && os.Getenv("SHELL") == "" {
		return diagnose.PowerShell
	}
	return ""
}

type collector struct {
	*cluster.Cluster
	namespace string

	mutex    sync.Mutex
	snapshot *diagnose.Snapshot
}

// update changes a part of the snapshot that several readers share.
func (c *collector) update(change func(*diagnose.Snapshot)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	change(c.snapshot)
}

func (c *collector) couldNotRead(what string, err error) {
	c.update(func(s *diagnose.Snapshot) {
		s.Unread = append(s.Unread, diagnose.Unread{What: what, Reason: err.Error(), Forbidden: apierrors.IsForbidden(err)})
	})
}

func together(jobs ...func()) {
	var group sync.WaitGroup
	for _, job := range jobs {
		group.Go(job)
	}
	group.Wait()
}
