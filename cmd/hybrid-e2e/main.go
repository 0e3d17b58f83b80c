// Command hybrid-e2e tests the network of a mixed Linux and Windows Kubernetes cluster.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/hybrid-e2e/hybrid-e2e/cmd/hybrid-e2e/internal/cli"
	"github.com/hybrid-e2e/hybrid-e2e/internal/interrupt"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancelCause(ctx)
	output := interrupt.Watch(cancel, os.Stdout, os.Stderr)
	status := cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: output[0], Err: output[1]})
	stop()
	os.Exit(status)
}
