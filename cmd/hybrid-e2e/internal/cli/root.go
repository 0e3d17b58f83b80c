// Package cli is the command line: it parses, calls and prints. Each command has a file.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
)

// Streams are the standard streams. Data goes to Out and status to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Run carries out a command line and returns its exit status.
func Run(ctx context.Context, args []string, streams Streams) int {
	// Client libraries log what they also return, and would spoil JSON output.
	klog.SetLogger(logr.Discard())
	redact.RememberCommand(args...)

	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmd.ValidateRequiredFlags(); err != nil {
			return err
		}
		err := cmd.ValidateFlagGroups()
		parsed = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !parsed {
		err = exit.Usage(fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath()))
		err = recordRefusedRun(cmd, args, err)
	}
	status := exit.Status(err)
	if ctx.Err() != nil {
		// A reader such as head closes the pipe on purpose.
		if !errors.Is(context.Cause(ctx), syscall.EPIPE) {
			fmt.Fprintln(streams.Err, "hybrid-e2e: interrupted")
		}
		if status = exit.Interrupted; onlyFromInterrupt(ctx, err) {
			return status
		}
	}
	if err != nil && strings.TrimSpace(err.Error()) != "" {
		fmt.Fprintln(streams.Err, "hybrid-e2e:", plaintext.Clean(redact.Text(strings.TrimSpace(err.Error()))))
	}
	return status
}

// onlyFromInterrupt is false if the error holds anything else, such as a clean-up that failed.
func onlyFromInterrupt(ctx context.Context, err error) bool {
	switch wrapper := err.(type) { //nolint:errorlint // It walks the tree itself, since every leaf counts.
	case nil:
		return true
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(wrapper.Unwrap(), func(part error) bool { return !onlyFromInterrupt(ctx, part) })
	case interface{ Unwrap() error }:
		return onlyFromInterrupt(ctx, wrapper.Unwrap())
	default:
		return errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx)) || errors.Is(err, syscall.EPIPE)
	}
}

// untilInterrupted is for work that changes nothing and cannot be cancelled, such as parsing or a read from a pipe.
func untilInterrupted[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hybrid-e2e",
		Short: "Test the network of a mixed Linux and Windows Kubernetes cluster",
		Example: `  hybrid-e2e check ingress/web -n shop    why can nobody reach this site?
  hybrid-e2e run --focus windows          does the cluster's network work?
  hybrid-e2e explain kubelet.log          what does this error mean?`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetHelpFunc(printHelp)
	root.AddCommand(
		newCheckCommand(),
		newUpCommand(),
		newDownCommand(),
		newLabCommand(),
		newRunCommand(),
		newListCommand(),
		newCleanupCommand(),
		newDoctorCommand(),
		newExplainCommand(),
		newCompareCommand(),
		newHistoryCommand(),
		newQualifyCommand(),
		newVersionCommand(),
	)
	return root
}
