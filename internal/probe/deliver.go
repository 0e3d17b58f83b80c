package probe

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// The scripts run under busybox on Windows, whose command line mangles double quotes, so they have none.
// They are formatted only with paths and numbers of our own.
const (
	platformScript = "uname -sm"
	// Input is counted, not ended: Windows may lose the tail of a stream that is closed.
	receiveScript = "mkdir -p %[1]s && cd %[1]s && head -c %[2]d > agent.exe && chmod 755 agent.exe && sha256sum agent.exe && pwd"
	// The marker is renamed into place, so that a waiting shell never reads half of it.
	announceScript = "mkdir -p %[1]s && cd %[1]s && echo %[2]s > next && mv next ready && echo announced"
)

// Homes are where a pod's agent may go, in order. The first is the pod's emptyDir, in which
// ContainerUser may make a folder but no file. The second serves Windows nodes that deny even that.
var Homes = []string{Volume + "/agent", publicHome}

// HomesWithoutVolume are for a pod that has no emptyDir. agnhost has /tmp on both systems, and any user may write there.
var HomesWithoutVolume = []string{"/tmp/hybrid-e2e", publicHome}

const publicHome = "C:/Users/Public/hybrid-e2e"

// Volume is where pods mount their emptyDir. The kubelet of Windows reads it as C:\hybrid-e2e.
const Volume = "/hybrid-e2e"

// ReceiveCommand is the command that stores size bytes of its input as dir/agent.exe, and prints their digest and dir.
func ReceiveCommand(dir string, size int) []string {
	return shell(fmt.Sprintf(receiveScript, dir, size))
}

// AwaitCommand is a container's main process that becomes the agent once that has been announced.
// The argument may hold no white space.
func AwaitCommand(homes []string, subcommand, argument string) []string {
	// On Windows each sleep is a new process, so a pod that waits long looks only once a second.
	script := "set -f; n=0; while true; do for home in " + strings.Join(homes, " ") +
		"; do if [ -f $home/ready ]; then read agent < $home/ready; exec $agent $0 $1; fi; done; " +
		"n=$((n+1)); [ $n -lt 100 ] && sleep 0.1 || sleep 1; done"
	return append(shell(script), subcommand, argument)
}

func shell(script string) []string { return []string{"/bin/sh", "-c", script} }

// AgentInstaller streams the agent to hosts that have a POSIX shell.
type AgentInstaller struct {
	Binaries Binaries
	// Stall ends an attempt that makes no progress.
	Stall time.Duration
}

// Installed is an agent that arrived whole.
type Installed struct{ Home, Path string }

// Deliver copies the agent into a new folder under one of homes. Only the right digest counts as success.
func (c *AgentInstaller) Deliver(ctx context.Context, to Executor, homes []string) (Installed, error) {
	const attempts = 3
	var err error
	for attempt := range attempts {
		var installed Installed
		if installed, err = c.deliverOnce(ctx, to, homes, attempt); err == nil || ctx.Err() != nil {
			return installed, err
		}
		changeTransport(to)
	}
	return Installed{}, fmt.Errorf("delivering the agent: %w", err)
}

func (c *AgentInstaller) deliverOnce(ctx context.Context, to Executor, homes []string, attempt int) (Installed, error) {
	lines, err := c.run(ctx, to, shell(platformScript), nil, 1)
	if err != nil {
		return Installed{}, err
	}
	platform, err := ParsePlatform(lines[0])
	if err != nil {
		return Installed{}, err
	}
	binary, err := c.Binaries.For(ctx, platform)
	if err != nil {
		return Installed{}, err
	}
	home := homes[0]
	if platform.OS == "windows" {
		home = homes[attempt%len(homes)]
	}
	// A new folder each time, since Windows locks a program that is running.
	dir := home + "/" + strings.ToLower(rand.Text()[:8])
	if lines, err = c.run(ctx, to, ReceiveCommand(dir, len(binary.Content)), binary.Content, 2); err != nil {
		return Installed{}, err
	}
	if !strings.HasPrefix(lines[0], binary.Digest+" ") {
		return Installed{}, fmt.Errorf("the agent arrived damaged: its digest is %q, not %s", lines[0], binary.Digest)
	}
	if platform.OS == "windows" && strings.HasPrefix(dir, "/") {
		// pwd supplies the drive.
		dir = lines[1]
	}
	return Installed{Home: home, Path: dir + "/agent.exe"}, nil
}

// Announce starts the agent as the main process of a container that runs AwaitCommand.
func (c *AgentInstaller) Announce(ctx context.Context, to Executor, installed Installed) error {
	if strings.ContainsFunc(installed.Path, func(r rune) bool { return !strings.ContainsRune(pathCharacters, r) }) {
		return fmt.Errorf("the pod gave an unusable path for the agent: %q", installed.Path)
	}
	if _, err := c.run(ctx, to, shell(fmt.Sprintf(announceScript, installed.Home, installed.Path)), nil, 1); err != nil {
		return fmt.Errorf("starting the agent: %w", err)
	}
	return nil
}

const pathCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:/._-"

// Remove deletes a home from a host that outlives the run.
func (c *AgentInstaller) Remove(ctx context.Context, from Executor, home string) error {
	_, err := c.run(ctx, from, shell("rm -r "+home+" && echo removed"), nil, 1)
	return err
}

// run returns the first lines of a program's output. It keeps stdin open until then, and never waits for an exit.
func (c *AgentInstaller) run(ctx context.Context, on Executor, argv []string, input []byte, want int) ([]string, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	stalled := time.AfterFunc(c.Stall, func() { end(fmt.Errorf("no progress for %s", c.Stall)) })
	defer stalled.Stop()

	stdin := &heldOpen{ctx: ctx, data: bytes.NewReader(input), progress: func() { stalled.Reset(c.Stall) }}
	output, stdout := io.Pipe()
	defer output.Close()
	context.AfterFunc(ctx, func() { _ = stdout.CloseWithError(context.Cause(ctx)) })
	var stderr head
	go func() {
		err := on.Exec(ctx, argv, stdin, stdout, &stderr)
		// Why the program was ended says more than how it ended.
		_ = stdout.CloseWithError(cmp.Or(context.Cause(ctx), err))
	}()

	var lines []string
	scanner := bufio.NewScanner(output)
	for len(lines) < want && scanner.Scan() {
		lines = append(lines, strings.TrimSpace(scanner.Text()))
	}
	switch {
	case len(lines) == want:
		return lines, nil
	case scanner.Err() != nil:
		return nil, stderr.explain(scanner.Err())
	default:
		return nil, stderr.explain(errors.New("the command ended without its output"))
	}
}

// heldOpen gives its data, and then blocks until ctx ends.
type heldOpen struct {
	ctx      context.Context
	data     *bytes.Reader
	progress func()
}

func (h *heldOpen) Read(buffer []byte) (int, error) {
	if h.data.Len() == 0 {
		<-h.ctx.Done()
		return 0, io.EOF
	}
	h.progress()
	return h.data.Read(buffer)
}
