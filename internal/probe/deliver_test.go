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

	. "github.com/onsi/gomega"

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
			g := NewWithT(t)
			installed, err := installer.Deliver(t.Context(), host, []string{tempHome(t)})
			g.Expect(err).NotTo(HaveOccurred())
			got := NewStreams(t.Context(), 1).Vantage(Launch(host, installed.Path), nil).Probe(t.Context(), ping)
			g.Expect(got.Outcome).To(Equal(agent.OK))
			g.Expect(installer.Remove(t.Context(), host, installed.Home)).To(Succeed())
			_, err = os.Stat(installed.Path)
			g.Expect(err).To(HaveOccurred(), "the agent is still there")
		})
	}
}

func tempHome(t *testing.T) string { return t.TempDir() + "/home" }

func TestOnlyTheRightDigestIsSuccess(t *testing.T) {
	g := NewWithT(t)
	_, err := installer.Deliver(t.Context(), damaging{Command{Prefix: []string{"env"}}}, []string{tempHome(t)})
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("damaged"))
}

func TestADeliveryThatStallsEnds(t *testing.T) {
	g := NewWithT(t)
	impatient := AgentInstaller{Stall: 20 * time.Millisecond}
	_, err := impatient.Deliver(t.Context(), Command{Prefix: []string{"sh", "-c", "exec sleep 60"}}, []string{tempHome(t)})
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("no progress"))
}

func TestAPathFromAPodNeverReachesAShell(t *testing.T) {
	err := installer.Announce(t.Context(), Command{Prefix: []string{"env"}}, Installed{Home: tempHome(t), Path: "C:/a; true"})
	NewWithT(t).Expect(err).To(HaveOccurred(), "the path was accepted")
}

func TestParsePlatform(t *testing.T) {
	g := NewWithT(t)
	for uname, want := range map[string]Platform{
		"Linux x86_64\n": {"linux", "amd64"}, "Linux aarch64": {"linux", "arm64"},
		"Windows_NT x86_64\r\n": {"windows", "amd64"}, "Windows_NT i686": {"windows", "amd64"},
	} {
		got, err := ParsePlatform(uname)
		g.Expect(err).NotTo(HaveOccurred(), uname)
		g.Expect(got).To(BeIdenticalTo(want), uname)
	}
	_, err := ParsePlatform("SunOS " + runtime.GOARCH)
	g.Expect(err).To(HaveOccurred(), "an unknown system was accepted")
}

func TestAPodThatWaitsLongForItsAgentLooksOnceASecond(t *testing.T) {
	argv := AwaitCommand(Homes, "serve", "name")
	argv[2] = `calls=0; sleep() { echo $1; calls=$((calls+1)); [ $calls -lt 200 ] || exit 0; }; ` + argv[2]
	var printed strings.Builder
	g := NewWithT(t)
	g.Expect(Command{Prefix: []string{"env"}}.Exec(t.Context(), argv, strings.NewReader(""), &printed, io.Discard)).To(Succeed())
	pauses := strings.Fields(printed.String())
	g.Expect(pauses[0]).To(Equal("0.1"))
	g.Expect(pauses[100:]).To(HaveEach("1"))
}
