// Package remote runs commands on a machine: this one, or another over SSH.
package remote

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Machine runs commands.
type Machine interface {
	// Run returns the command's standard output, even if it fails. A failure is an *Error.
	Run(ctx context.Context, command Command) ([]byte, error)
}

// Command is a program and its arguments. Arguments appear in errors and process lists, so secrets go in Stdin.
type Command struct {
	Args  []string
	Stdin io.Reader
	// Stdout and Stderr, if set, get the output as it comes. It is then neither returned nor kept in an error.
	Stdout, Stderr io.Writer
	// SecretOutput keeps standard output out of errors.
	SecretOutput bool
	// Label, if set, stands for Args in errors: a script's name says more than its text.
	Label string
}

// Cmd is the command with these arguments.
func Cmd(args ...string) Command { return Command{Args: args} }

// asRoot runs its arguments as root, through sudo unless it is root already.
const asRoot = `PATH=$PATH:/usr/sbin:/sbin; [ "$(id -u)" = 0 ] || set -- sudo -n "$@"; exec "$@"`

// AsRoot is the command with these arguments, run as root on Linux. It never asks for a password.
func AsRoot(args ...string) Command {
	return Command{Args: append([]string{"sh", "-c", asRoot, "sh"}, args...), Label: "sudo " + shellescape.QuoteCommand(args)}
}

// RenewSudo keeps sudo from forgetting a password that the user has given, until ctx ends.
func RenewSudo(ctx context.Context, interval time.Duration) {
	// A failure shows in the next command that needs root.
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		_, _ = Local{}.Run(ctx, Cmd("sh", "-c", `[ "$(id -u)" = 0 ] || sudo -n -v`))
	}, interval)
}

// Script runs the text of a bash script as root. Stdin stays free for data.
func Script(text string, args ...string) Command {
	// A clone on Windows may have given an embedded script CRLF, which bash does not take.
	text = strings.ReplaceAll(text, "\r\n", "\n")
	command := AsRoot(append([]string{"bash", "-c", text, "script"}, args...)...)
	command.Label = "sudo bash SCRIPT " + shellescape.QuoteCommand(args)
	return command
}

func (c Command) String() string {
	if c.Label != "" {
		return c.Label
	}
	return shellescape.QuoteCommand(c.Args)
}

// NoStatus is the Status of a command that did not start, or whose end was not seen.
const NoStatus = -1

// Error is a failed command.
type Error struct {
	// Machine is empty for this one.
	Machine string
	Command string
	// Output is the end of what the command printed.
	Output string
	Status int
	Cause  error
}

func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string {
	text := "running `" + e.Command + "`"
	if e.Machine != "" {
		text += " on " + e.Machine
	}
	if e.Status == NoStatus {
		text += ": " + e.Cause.Error()
	} else {
		text += fmt.Sprintf(": exit status %d", e.Status)
	}
	if e.Output != "" {
		text += "\n    " + strings.ReplaceAll(e.Output, "\n", "\n    ")
	}
	return text
}
