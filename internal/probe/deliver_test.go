//go:build unix

package probe

import (
	"context"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
)

var installer = AgentInstaller{Stall: time.Minute}

// damaging changes the first byte of what is sent through it.
type damaging struct{ Executor }

func (d damaging) Exec(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) error {
	if strings.Contains(argv[2], "head -c") {
		_, _ = stdin.Read(make([]byte, 1))
		stdin = io.MultiReader(strings.NewReader("!"), stdin)
	}
	return d.Executor.Exec(ctx, argv, stdin, stdout, stderr)
}

func TestTheAgentCompilesFromItsEmbeddedSourceArrivesAndRuns(t *testing.T) {
	for name, host := range map[string]Command{
		"by arguments":    {Prefix: []string{"env"}},
		"by a shell line": {Prefix: []string{"sh", "-c"}, JoinsArguments: true},
	} {
		t.Run(name, func(t *testing.T) {
			installed, err := installer.Deliver(t.Context(), host, []string{tempHome(t)})
			if err != nil {
				t.Fatal(err)
			}
			if got := NewStreams(t.Context(), 1).Vantage(Launch(host, installed.Path), nil).Probe(t.Context(), ping); got.Outcome != agent.OK {
				t.Errorf("got %+v", got)
			}
			if err := installer.Remove(t.Context(), host, installed.Home); err != nil {
				t.Error(err)
			}
			if _, err := os.Stat(installed.Path); err == nil {
				t.Error("the agent is still there")
			}
		})
	}
}

func tempHome(t *testing.T) string { return t.TempDir() + "/home" }

func TestOnlyTheRightDigestIsSuccess(t *testing.T) {
	_, err := installer.Deliver(t.Context(), damaging{Command{Prefix: []string{"env"}}}, []string{tempHome(t)})
	if err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func TestADeliveryThatStallsEnds(t *testing.T) {
	impatient := AgentInstaller{Stall: 20 * time.Millisecond}
	_, err := impatient.Deliver(t.Context(), Command{Prefix: []string{"sh", "-c", "exec sleep 60"}}, []string{tempHome(t)})
	if err == nil || !strings.Contains(err.Error(), "no progress") {
		t.Errorf("got %v", err)
	}
}

func TestAPathFromAPodNeverReachesAShell(t *testing.T) {
	err := installer.Announce(t.Context(), Command{Prefix: []string{"env"}}, Installed{Home: tempHome(t), Path: "C:/a; true"})
	if err == nil {
		t.Error("the path was accepted")
	}
}

func TestParsePlatform(t *testing.T) {
	for uname, want := range map[string]Platform{
		"Linux x86_64\n": {"linux", "amd64"}, "Linux aarch64": {"linux", "arm64"},
		"Windows_NT x86_64\r\n": {"windows", "amd64"}, "Windows_NT i686": {"windows", "amd64"},
	} {
		if got, err := ParsePlatform(uname); err != nil || got != want {
			t.Errorf("%q: got %v, %v", uname, got, err)
		}
	}
	if _, err := ParsePlatform("SunOS " + runtime.GOARCH); err == nil {
		t.Error("an unknown system was accepted")
	}
}
