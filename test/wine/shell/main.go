// Command shell is a POSIX shell for Windows, with the few tools that the agent's delivery calls. It takes the place of
// the agnhost image's BusyBox in `make test-wine`. The language is mvdan.cc/sh's, and the tools are stand-ins.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// The arguments are -c SCRIPT, and then $0 and the parameters.
func main() {
	if err := run(os.Args[2], append(os.Args[3:], "")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(script string, arguments []string) error {
	program, err := syntax.NewParser().Parse(strings.NewReader(script), arguments[0])
	if err != nil {
		return err
	}
	runner, err := interp.New(interp.StdIO(os.Stdin, os.Stdout, os.Stderr), interp.Params(append([]string{"--"}, arguments[1:]...)...),
		interp.CallHandler(func(_ context.Context, args []string) ([]string, error) {
			if args[0] == "pwd" {
				// The built-in one prints backslashes, and BusyBox does not.
				return []string{"busybox-pwd"}, nil
			}
			return args, nil
		}),
		interp.ExecHandlers(func(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
			return func(ctx context.Context, args []string) error {
				if err := runTool(interp.HandlerCtx(ctx), args); !errors.Is(err, errors.ErrUnsupported) {
					return err
				}
				return next(ctx, args)
			}
		}))
	if err != nil {
		return err
	}
	return runner.Run(context.Background(), program)
}

func runTool(shell interp.HandlerContext, args []string) (err error) {
	last := args[len(args)-1]
	switch args[0] {
	case "uname":
		_, err = fmt.Fprintln(shell.Stdout, "Windows_NT x86_64")
	case "busybox-pwd":
		dir, _ := filepath.Abs(shell.Dir)
		_, err = fmt.Fprintln(shell.Stdout, filepath.ToSlash(dir))
	case "mkdir":
		err = os.MkdirAll(last, 0o755)
	case "chmod":
	case "mv":
		err = os.Rename(filepath.Join(shell.Dir, args[1]), filepath.Join(shell.Dir, last))
	case "head":
		size, _ := strconv.ParseInt(last, 10, 64)
		_, err = io.CopyN(shell.Stdout, shell.Stdin, size)
	case "sha256sum":
		content, _ := os.ReadFile(filepath.Join(shell.Dir, last))
		_, err = fmt.Fprintf(shell.Stdout, "%x  %s\n", sha256.Sum256(content), last)
	case "sleep":
		pause, _ := time.ParseDuration(last + "s")
		time.Sleep(pause)
	default:
		err = errors.ErrUnsupported
	}
	return err
}
