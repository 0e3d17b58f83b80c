package remote_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote/sshtest"
)

func onEachMachine(t *testing.T, test func(*testing.T, remote.Machine)) {
	t.Run("local", func(t *testing.T) { test(t, remote.Local{}) })
	t.Run("ssh", func(t *testing.T) { test(t, sshtest.Start(t).Login()) })
}

func TestArgumentsStayText(t *testing.T) {
	onEachMachine(t, func(t *testing.T, machine remote.Machine) {
		g := NewWithT(t)
		args := []string{"Ethernet0 2", "it's", `"$HOME"`, "`id`", "a;b|c&d", "two\nlines", "", "*", "~", "#x", `\`}
		out, err := machine.Run(t.Context(), remote.Cmd(append([]string{"printf", "[%s]"}, args...)...))
		want := "[" + strings.Join(args, "][") + "]"
		g.Expect(err).NotTo(HaveOccurred(), "%s", out)
		g.Expect(string(out)).To(Equal(want))
	})
}

func TestAFailureKeepsTheCommandAndItsOutputButNoSecret(t *testing.T) {
	onEachMachine(t, func(t *testing.T, machine remote.Machine) {
		g := NewWithT(t)
		command := remote.Cmd("sh", "-c", "cat; echo no room >&2; exit 7")
		command.Stdin, command.SecretOutput = strings.NewReader("hunter2"), true
		out, err := machine.Run(t.Context(), command)
		var failed *remote.Error
		g.Expect(errors.As(err, &failed)).To(BeTrue(), "got %q, %#v", out, err)
		g.Expect(failed.Status).To(Equal(7), "%s", out)
		g.Expect(failed.Output).To(Equal("no room"))
		g.Expect(string(out)).To(Equal("hunter2"))
		text := err.Error()
		g.Expect(text).To(ContainSubstring("sh -c 'cat; echo"))
		g.Expect(text).NotTo(ContainSubstring("hunter2"))
	})
}

type cancelOnWrite context.CancelFunc

func (c cancelOnWrite) Write(p []byte) (int, error) {
	c()
	return len(p), nil
}

func TestAnEndedContextEndsTheWait(t *testing.T) {
	onEachMachine(t, func(t *testing.T, machine remote.Machine) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		command := remote.Cmd("yes")
		command.Stdout = cancelOnWrite(cancel)
		_, err := machine.Run(ctx, command)
		NewWithT(t).Expect(err).To(MatchError(context.Canceled))
	})
}

func TestHostKeys(t *testing.T) {
	g := NewWithT(t)
	server, other := sshtest.Start(t), sshtest.Start(t)
	run := func(knownHosts string) error {
		login := server.Login()
		defer login.Close()
		login.KnownHostsFile = knownHosts
		_, err := login.Run(t.Context(), remote.Cmd("true"))
		return err
	}
	fresh, changed := filepath.Join(t.TempDir(), "fresh"), filepath.Join(t.TempDir(), "changed")
	err := run(fresh)
	g.Expect(err).To(MatchError(remote.ErrHostKey))
	g.Expect(err.Error()).To(ContainSubstring("SHA256:"))
	g.Expect(errors.Join(remote.Pin(fresh, server.Login().Address, server.HostKey), run(fresh))).To(Succeed())
	for range 2 {
		g.Expect(remote.Pin(changed, server.Login().Address, other.HostKey)).To(Succeed())
	}
	g.Expect(run(changed)).To(MatchError(remote.ErrHostKey))
	text, _ := os.ReadFile(changed)
	g.Expect(strings.Count(string(text), "\n")).To(Equal(1), "pinning twice wrote:\n%s", text)
}

func TestCommandsAndTunnelsOutlastAReboot(t *testing.T) {
	g := NewWithT(t)
	server := sshtest.Start(t)
	login := server.Login()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "far side") }))
	defer site.Close()
	tunnel, err := login.Forward("127.0.0.1:0", site.Listener.Addr().String())
	g.Expect(err).NotTo(HaveOccurred())
	defer tunnel.Close()
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	for range 2 {
		NewWithT(t).Expect(login.Run(t.Context(), remote.Cmd("true"))).Error().NotTo(HaveOccurred())
		server.Cut()
		response, err := client.Get("http://" + tunnel.Addr().String())
		g.Expect(err).NotTo(HaveOccurred())
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		g.Expect(string(body)).To(Equal("far side"))
		server.Cut()
	}
}

func TestWindowsRefusesWhatItsShellsWouldReadDifferently(t *testing.T) {
	g := NewWithT(t)
	login := sshtest.Start(t).Login()
	login.Windows = true
	_, err := login.Run(t.Context(), remote.Cmd("echo", "%PATH%"))
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("cannot be quoted"))
}
