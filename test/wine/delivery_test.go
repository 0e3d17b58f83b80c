//go:build wine

// Package wine_test takes the agent's delivery through its Windows branches. hack/wine-test.sh prepares Wine for it.
package wine_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/onsi/gomega/gbytes"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
)

// container runs commands as a Windows pod does: on drive C, where /bin/sh is C:\bin\sh.exe.
type container struct{ drive string }

func (c container) Exec(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) error {
	argv = append([]string{strings.Replace(argv[0], "/bin/sh", `C:\bin\sh.exe`, 1)}, argv[1:]...)
	return probe.Command{Prefix: []string{"env", "-C", c.drive, "wine"}}.Exec(ctx, argv, stdin, stdout, stderr)
}

func TestTheAgentIsDeliveredAndAWaitingShellBecomesIt(t *testing.T) {
	g, pod := NewWithT(t), container{filepath.Join(os.Getenv("WINEPREFIX"), "drive_c")}
	// Wine reads a path that starts with a slash now as the machine's and now as drive C's, so both must lead here.
	volume := t.TempDir()
	link := filepath.Join(pod.drive, volume)
	t.Cleanup(func() { _ = os.RemoveAll(filepath.Dir(link)) })
	g.Expect(os.MkdirAll(filepath.Dir(link), 0o755)).To(Succeed())
	g.Expect(os.Symlink(volume, link)).To(Succeed())

	for name, home := range map[string]string{"the volume": volume + "/agent", "a folder with a drive": "C:" + volume + "/public"} {
		t.Run(name, func(t *testing.T) {
			g, installer := NewWithT(t), probe.AgentInstaller{Stall: time.Minute}
			homes := []string{home}
			output, request := gbytes.NewBuffer(), fmt.Sprintf(`{"kind":%q}`, agent.KindPing)
			go func() {
				_ = pod.Exec(t.Context(), probe.AwaitCommand(homes, "probe", request), strings.NewReader(""), output, output)
			}()

			installed, err := installer.Deliver(t.Context(), pod, homes)
			g.Expect(installed, err).To(HaveField("Path", MatchRegexp(`^[A-Za-z]:/.*/agent\.exe$`)))
			session := probe.NewStreams(t.Context(), 1).Vantage(probe.Launch(pod, installed.Path), nil)
			g.Expect(session.Probe(t.Context(), agent.Request{Kind: agent.KindPing})).To(HaveField("Outcome", agent.OK))

			g.Expect(installer.Announce(t.Context(), pod, installed)).To(Succeed())
			g.Eventually(output, "1m").Should(gbytes.Say(`"outcome": ?"ok"`))
		})
	}
}
