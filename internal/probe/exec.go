// Package probe sends traffic from vantage points, and decides when a path has converged.
package probe

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/klog/v2"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// Executor runs a program somewhere, with pipes to it. A nil error does not prove that the program succeeded.
type Executor interface {
	Exec(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) error
}

// Pod runs programs in a pod's only container, or its default one.
type Pod struct {
	Cluster         *cluster.Cluster
	Namespace, Name string
	// Container matters where a webhook has added others.
	Container string

	useSPDY atomic.Bool
}

// Exec implements Executor.
func (p *Pod) Exec(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) error {
	url := p.Cluster.Client.CoreV1().RESTClient().Post().Namespace(p.Namespace).Resource("pods").Name(p.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Container: p.Container, Command: argv, Stdin: true, Stdout: true, Stderr: true}, scheme.ParameterCodec).URL()
	executor, err := remotecommand.NewSPDYExecutor(p.Cluster.Config, http.MethodPost, url)
	if err != nil {
		return err
	}
	if !p.useSPDY.Load() {
		websocket, err := remotecommand.NewWebSocketExecutor(p.Cluster.Config, http.MethodGet, url.String())
		if err != nil {
			return err
		}
		executor, err = remotecommand.NewFallbackExecutor(websocket, executor, func(err error) bool {
			return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
		})
		if err != nil {
			return err
		}
	}
	// client-go would log every stream that is cut, also in the suite of another project. The caller reports those that matter.
	return executor.StreamWithContext(klog.NewContext(ctx, logr.Discard()), remotecommand.StreamOptions{Stdin: stdin, Stdout: stdout, Stderr: stderr})
}

// changeTransport follows a broken stream: some proxies damage WebSocket streams, and others refuse SPDY.
func (p *Pod) changeTransport() { p.useSPDY.Store(!p.useSPDY.Load()) }

func changeTransport(executor Executor) {
	if pod, ok := executor.(*Pod); ok {
		pod.changeTransport()
	}
}

// Command runs programs through a local command, such as ssh, to which their arguments are appended.
type Command struct {
	Prefix []string
	// JoinsArguments is true if the command hands its arguments to a shell as one line.
	JoinsArguments bool
}

// Exec implements Executor.
func (c Command) Exec(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) error {
	if c.JoinsArguments {
		argv = []string{shellescape.QuoteCommand(argv)}
	}
	argv = slices.Concat(c.Prefix, argv)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, time.Second
	// With cmd.Stdin, Wait would block on a reader that stays open after the program has ended.
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(pipe, stdin)
		_ = pipe.Close()
	}()
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", shellescape.QuoteCommand(c.Prefix), err)
	}
	return nil
}

// head keeps the start of a stream and drains the rest, since a full pipe would stall the program.
type head struct {
	mu   sync.Mutex
	text []byte
}

func (h *head) Write(data []byte) (int, error) {
	const limit = 2048
	h.mu.Lock()
	defer h.mu.Unlock()
	h.text = append(h.text, data[:min(len(data), limit-len(h.text))]...)
	return len(data), nil
}

func (h *head) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.TrimSpace(string(h.text))
}

// explain adds what the program wrote to stderr.
func (h *head) explain(err error) error {
	if text := h.String(); text != "" {
		return fmt.Errorf("%w: %s", err, text)
	}
	return err
}
