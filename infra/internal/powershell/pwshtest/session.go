// Package pwshtest is a pretend Windows machine for tests: a real pwsh with a drive C: in a temporary
// folder, and stateful fakes of the cmdlets and programs that only Windows has.
package pwshtest

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

//go:embed serve.ps1
var serve string

// Session is one pwsh process. It is slow to start, so a test runs many scenarios in one.
type Session struct {
	mutex   sync.Mutex
	input   io.Writer
	replies *bufio.Reader
}

// Command is pwsh with these arguments, kept off the network.
func Command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	NewWithT(t).Expect(exec.LookPath("pwsh")).Error().NotTo(HaveOccurred(), "this test needs PowerShell 7, which `make test` provides")
	command := exec.CommandContext(t.Context(), "pwsh", args...)
	command.Env = append(os.Environ(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_TieredPGO=0")
	return command
}

// Start starts a session with no fakes, which ends with the test.
func Start(t *testing.T) *Session {
	t.Helper()
	process := Command(t, "-NoProfile", "-NonInteractive", "-Command", serve)
	process.Stderr = os.Stderr
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	NewWithT(t).Expect(errors.Join(inputErr, outputErr, process.Start())).To(Succeed(), "starting pwsh")
	// The test's context has ended the process by then.
	t.Cleanup(func() { _ = process.Wait() })
	return &Session{input: input, replies: bufio.NewReader(output)}
}

// Eval runs a script with input in $input, and returns its output. An error in it fails the test.
func (s *Session) Eval(t *testing.T, script string, input ...string) string {
	t.Helper()
	output, err := s.eval(script, strings.Join(input, ""))
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "running %.200s", script)
	return output
}

// Run implements remote.Machine for the command line that powershell.On uses.
func (s *Session) Run(ctx context.Context, command remote.Command) ([]byte, error) {
	at := slices.Index(command.Args, "-EncodedCommand")
	if command.Args[0] != "powershell.exe" || at != len(command.Args)-2 {
		return nil, fmt.Errorf("unexpected command %q", command.Args)
	}
	wide, decodeErr := base64.StdEncoding.DecodeString(command.Args[at+1])
	script, textErr := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(wide)
	input, readErr := io.ReadAll(command.Stdin)
	if err := errors.Join(ctx.Err(), decodeErr, textErr, readErr); err != nil {
		return nil, err
	}
	output, err := s.eval(string(script), string(input))
	return []byte(output), err
}

func (s *Session) eval(script, input string) (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	encode := base64.StdEncoding.EncodeToString
	if _, err := fmt.Fprintln(s.input, encode([]byte(script)), encode([]byte(input))); err != nil {
		return "", err
	}
	line, err := s.replies.ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("pwsh has ended: %w", err)
	}
	status, encoded, _ := strings.Cut(strings.TrimSpace(line), " ")
	output, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case err == nil && status == "ok":
		return string(output), nil
	case err == nil && status == "failed":
		return "", errors.New(string(output))
	default:
		return "", fmt.Errorf("a script wrote to the console: %q", line)
	}
}
