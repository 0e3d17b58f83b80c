package remote

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Local is this machine.
type Local struct{}

// Run implements Machine.
func (Local) Run(ctx context.Context, command Command) ([]byte, error) {
	out := &output{command: command}
	process := exec.CommandContext(ctx, command.Args[0], command.Args[1:]...)
	process.Stdin = command.Stdin
	// With PowerShell 7's modules on its path, Windows PowerShell loses its own (PowerShell/PowerShell issue 27774).
	process.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(strings.ToLower(entry), "psmodulepath=") })
	process.Stdout, process.Stderr = out.writers()
	// A killed command's children may hold its pipes open.
	process.WaitDelay = 2 * time.Second
	err := process.Run()
	switch {
	case err == nil:
		return out.stdout.Bytes(), nil
	case ctx.Err() != nil:
		return out.stdout.Bytes(), out.failure("", NoStatus, ctx.Err())
	case process.ProcessState.ExitCode() > 0:
		return out.stdout.Bytes(), out.failure("", process.ProcessState.ExitCode(), err)
	default:
		return out.stdout.Bytes(), out.failure("", NoStatus, err)
	}
}
