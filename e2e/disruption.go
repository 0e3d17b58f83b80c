package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/suites/disruption"
)

// Disruption says what the disruptive profile may do, and what else to hold connections through.
type Disruption struct {
	// During is a shell command. Giving one adds its spec to the run, whatever the profile and filters.
	During string
	// MaxOutage, if set, fails a path that is down for longer, unless one of its ends was rebooted.
	MaxOutage time.Duration
	// Nodes are those on which things are restarted. The default is one worker of each system and build.
	Nodes []string
	// RestartNode is a shell command that restarts the node named in the variable NODE.
	RestartNode string
	// RestartHNS allows the restart of HNS, which is known to cut off the running pods of its node.
	RestartHNS bool
}

func (d Disruption) check() error {
	switch blank := func(command string) bool { return command != "" && strings.TrimSpace(command) == "" }; {
	case d.MaxOutage < 0:
		return errors.New("the longest outage may not be negative")
	case blank(d.During) || blank(d.RestartNode):
		return errors.New("a command to run, or to restart a node with, may not be blank")
	default:
		return nil
	}
}

// allowDisruption gives the suites plain functions, so that they need not know whose commands they are.
func (r *round) allowDisruption() error {
	if r.env.Disruption = r.disruption; r.disruption != nil {
		return nil
	}
	given, tested := r.Disruption, slices.Concat(r.env.Nodes(result.Linux), r.env.Nodes(result.Windows))
	for _, name := range given.Nodes {
		if reason := r.env.Untested[name]; reason != "" {
			return exit.Usage(fmt.Errorf("the node %s is to be disrupted, but is not tested: %s", name, reason))
		} else if !slices.ContainsFunc(tested, func(node *fixtures.Node) bool { return node.Name == name }) {
			return exit.Usage(fmt.Errorf("the cluster has no node %q to disrupt", name))
		}
	}
	allowed := &engine.Disruption{Nodes: given.Nodes, MaxOutage: given.MaxOutage, RestartHNS: given.RestartHNS}
	if given.During != "" {
		allowed.During = engine.Command{Shown: redact.Text(given.During), Run: func(ctx context.Context, _ string) error {
			return r.runCommand(ctx, inShell(given.During))
		}}
	}
	if given.RestartNode != "" {
		allowed.RestartNode = engine.Command{Shown: redact.Text(given.RestartNode), Run: func(ctx context.Context, node string) error {
			return r.runCommand(ctx, inShell(given.RestartNode), "NODE="+node)
		}}
	} else if prefix := r.hints.RestartNode; len(prefix) > 0 {
		allowed.RestartNode = engine.Command{Shown: shellescape.QuoteCommand(prefix), Run: func(ctx context.Context, node string) error {
			return r.runCommand(ctx, append(slices.Clone(prefix), node))
		}}
	}
	r.disruption, r.env.Disruption = allowed, allowed
	disruption.PinTargetNodes(r.env)
	return nil
}

// runCommand gives the command a kubeconfig that holds only the tested context, so that it cannot act on another cluster.
func (r *round) runCommand(ctx context.Context, argv []string, variables ...string) error {
	dir, err := os.MkdirTemp("", "hybrid-e2e-")
	if err != nil {
		return fmt.Errorf("writing the command's kubeconfig: %w", err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "kubeconfig")
	if err := r.target.WriteKubeconfig(path); err != nil {
		return fmt.Errorf("writing the command's kubeconfig: %w", err)
	}
	return runCommand(ctx, argv, append(variables, "KUBECONFIG="+path, "KUBE_CONTEXT="+r.target.Context), r.progress.Note)
}
