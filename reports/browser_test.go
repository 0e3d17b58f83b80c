//go:build browser

package reports

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// screenshotsVariable names a folder in which the browser tests leave pictures of the pages.
const screenshotsVariable = "HYBRID_E2E_SCREENSHOTS"

// browser is a tab of headless Chromium, driven through the DevTools protocol over pipes.
type browser struct {
	commands *os.File
	messages *bufio.Reader
	session  string
	// complaints are script errors, breaches of the page's policy, and requests for anything but the page.
	complaints []string
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	g := NewWithT(t)
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	at := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	g.Expect(at).To(BeNumerically(">=", 0), "this test needs one of %s on PATH", names)
	profile, err := os.MkdirTemp("", "hybrid-e2e-browser-")
	g.Expect(err).To(Succeed())
	cmd := exec.Command(names[at], "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile, "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--hide-scrollbars",
		"--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	theirInput, commands, inputErr := os.Pipe()
	messages, theirOutput, outputErr := os.Pipe()
	cmd.ExtraFiles = []*os.File{theirInput, theirOutput}
	g.Expect(errors.Join(inputErr, outputErr, cmd.Start(), theirInput.Close(), theirOutput.Close())).To(Succeed())
	g.Expect(messages.SetReadDeadline(time.Now().Add(5 * time.Minute))).To(Succeed())
	t.Cleanup(func() {
		// Chromium ends when its pipe does. Its helpers may write to the profile for a moment longer.
		_ = errors.Join(commands.Close(), messages.Close(), cmd.Wait(), os.RemoveAll(profile))
	})

	b := &browser{commands: commands, messages: bufio.NewReader(messages)}
	target := b.call(t, "Target.createTarget", `{"url": "about:blank"}`).TargetID
	b.session = b.call(t, "Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, target)).SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(t, domain+".enable", "{}")
	}
	return b
}

// reply has the fields of every result that the tests read.
type reply struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value json.RawMessage }
	ExceptionDetails    json.RawMessage
}

type message struct {
	ID            int
	Method        string
	Params, Error json.RawMessage
	Result        reply
}

func (b *browser) send(t *testing.T, method, params string) {
	t.Helper()
	_, err := fmt.Fprintf(b.commands, `{"id": 1, "sessionId": %q, "method": %q, "params": %s}`+"\x00", b.session, method, params)
	NewWithT(t).Expect(err).To(Succeed())
}

func (b *browser) next(t *testing.T) message {
	t.Helper()
	g := NewWithT(t)
	raw, err := b.messages.ReadBytes(0)
	g.Expect(err).To(Succeed())
	var m message
	g.Expect(json.Unmarshal(raw[:len(raw)-1], &m)).To(Succeed())
	g.Expect(m.Error).To(BeNil())
	g.Expect(m.Result.ExceptionDetails).To(BeNil())
	isRequest := m.Method == "Network.requestWillBeSent" && !strings.Contains(string(m.Params), `"type":"Document"`)
	if isRequest || slices.Contains([]string{"Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"}, m.Method) {
		b.complaints = append(b.complaints, string(raw))
	}
	return m
}

func (b *browser) call(t *testing.T, method, params string) reply {
	t.Helper()
	b.send(t, method, params)
	for {
		if m := b.next(t); m.ID != 0 {
			return m.Result
		}
	}
}

func (b *browser) open(t *testing.T, path, scheme string, width int) {
	t.Helper()
	b.call(t, "Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width": %d, "height": 900, "deviceScaleFactor": 1, "mobile": false}`, width))
	b.call(t, "Emulation.setEmulatedMedia", fmt.Sprintf(`{"features": [{"name": "prefers-color-scheme", "value": %q}]}`, scheme))
	b.send(t, "Page.navigate", fmt.Sprintf(`{"url": %q}`, "file://"+path))
	for answered, loaded := false, false; !answered || !loaded; {
		m := b.next(t)
		answered, loaded = answered || m.ID != 0, loaded || m.Method == "Page.loadEventFired"
	}
}

// eval returns the value of an expression as text.
func (b *browser) eval(t *testing.T, expression string) string {
	t.Helper()
	g := NewWithT(t)
	quoted, err := json.Marshal("(async () => String(await (" + expression + ")))()")
	g.Expect(err).To(Succeed())
	var text string
	answer := b.call(t, "Runtime.evaluate", fmt.Sprintf(`{"expression": %s, "awaitPromise": true, "userGesture": true}`, quoted))
	g.Expect(json.Unmarshal(answer.Result.Value, &text)).To(Succeed())
	return text
}

func (b *browser) click(t *testing.T, selector string) {
	t.Helper()
	b.eval(t, fmt.Sprintf("document.querySelector(%q).click()", selector))
}

func (b *browser) screenshot(t *testing.T, name string) {
	t.Helper()
	if dir := os.Getenv(screenshotsVariable); dir != "" {
		picture := b.call(t, "Page.captureScreenshot", `{"captureBeyondViewport": true}`).Data
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644)).To(Succeed())
	}
}
