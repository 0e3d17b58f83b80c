// Package powershell runs scripts in Windows PowerShell 5.1, here or on another machine.
//
// A script and its parameters travel as one base64 request, which runner.ps1 unpacks on the other side.
// No value is ever spliced into code or put on a command line.
package powershell

import (
	"context"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
)

// Runner is the script that a Shell must run, with a request as its pipeline input.
//
//go:embed runner.ps1
var Runner string

//go:embed library.ps1
var library string

// Shell is a way to reach PowerShell on one machine.
type Shell interface {
	// Send pipes request into Runner and returns what Runner printed.
	Send(ctx context.Context, request string) (output string, err error)
}

// Script is a script that takes the fields of P as its parameters and outputs an R.
// It may call the functions of library.ps1.
type Script[P, R any] struct {
	name, source, library string
}

// Load reads a script from embedded files, with the files that must run before it. It panics if one is missing.
func Load[P, R any](files embed.FS, file string, before ...string) Script[P, R] {
	read := func(name string) string {
		text, err := files.ReadFile(name)
		if err != nil {
			panic(err)
		}
		return string(text)
	}
	script := Script[P, R]{name: path.Base(file), source: read(file), library: library}
	for _, name := range before {
		script.library += read(name)
	}
	return script
}

// None stands for no parameters, or no result.
type None struct{}

// Error is an exception that a script raised. Any other error means that the script may not have run.
type Error struct {
	Script string
	// Command is the cmdlet that failed, if one did.
	Command string
	Message string
}

func (e *Error) Error() string {
	if e.Command == "" {
		return e.Script + ": " + e.Message
	}
	return e.Script + ": " + e.Command + ": " + e.Message
}

type request[P any] struct {
	Library    string   `json:"library"`
	Script     string   `json:"script"`
	Parameters P        `json:"parameters"`
	Secrets    []string `json:"secrets"`
}

type reply[R any] struct {
	Result  R      `json:"result"`
	Failed  bool   `json:"failed"`
	Command string `json:"command"`
	Message string `json:"message"`
}

// A console may wrap the line, and profiles or banners may print around it.
var replyPattern = regexp.MustCompile(`\[reply ([A-Za-z0-9+/=\s]+)\]`)

// Run runs the script and returns the last value that it output. Secrets are taken out of its errors.
func (s Script[P, R]) Run(ctx context.Context, shell Shell, parameters P, secrets ...string) (R, error) {
	var answer reply[R]
	secrets = slices.DeleteFunc(append([]string{}, secrets...), func(secret string) bool { return secret == "" })
	encoded, err := json.Marshal(request[P]{s.library, s.source, parameters, secrets})
	if err != nil {
		return answer.Result, fmt.Errorf("encoding the parameters of %s: %w", s.name, err)
	}
	output, err := shell.Send(ctx, base64.StdEncoding.EncodeToString(encoded))
	if err == nil {
		err = answer.parse(output)
	}
	if err != nil {
		return answer.Result, fmt.Errorf("running %s: %w", s.name, err)
	}
	if answer.Failed {
		return answer.Result, &Error{s.name, plaintext.Line(answer.Command), plaintext.Clean(answer.Message)}
	}
	return answer.Result, nil
}

// Do is Run for a caller that wants no result.
func (s Script[P, R]) Do(ctx context.Context, shell Shell, parameters P, secrets ...string) error {
	_, err := s.Run(ctx, shell, parameters, secrets...)
	return err
}

func (r *reply[R]) parse(output string) error {
	matches := replyPattern.FindAllStringSubmatch(output, -1)
	if matches == nil {
		const shown = 1000
		return fmt.Errorf("PowerShell ended without a reply; its last output was %q", output[max(0, len(output)-shown):])
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(matches[len(matches)-1][1]), ""))
	if err == nil {
		err = json.Unmarshal(decoded, r)
	}
	if err != nil {
		return fmt.Errorf("reading PowerShell's reply: %w", err)
	}
	return nil
}
