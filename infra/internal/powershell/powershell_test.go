package powershell_test

import (
	"context"
	"embed"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell/pwshtest"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

//go:embed testdata/Show-Value.ps1
var files embed.FS

type value struct {
	Text string
	List []string
	Fail bool
}

var showValue = powershell.Load[value, value](files, "testdata/Show-Value.ps1")

// process starts pwsh with the very arguments that powershell.exe would get.
type process struct {
	t    *testing.T
	line string
}

func (p *process) Run(_ context.Context, command remote.Command) ([]byte, error) {
	p.line = strings.Join(command.Args, " ")
	pwsh := pwshtest.Command(p.t, command.Args[1:]...)
	pwsh.Stdin = command.Stdin
	return pwsh.Output()
}

func TestValuesStayDataAndOffTheCommandLine(t *testing.T) {
	t.Parallel()
	machine := &process{t: t}
	shell := powershell.On(machine)
	sent := value{Text: "Ethernet0 2 'a' \"b\" \u2019c\u2019 $(1+1) `n %PATH% & ^ \u65e5\u672c\r\n[reply AAAA]", List: []string{"only one"}}
	got, err := showValue.Run(t.Context(), shell, sent)
	if diff := cmp.Diff(sent, got); err != nil || diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
	first := machine.line
	if cmdLimit := 8191; len(first) > cmdLimit {
		t.Errorf("the command line has %d characters, more than cmd.exe takes", len(first))
	}

	err = showValue.Do(t.Context(), shell, value{Text: strings.Repeat("noise ", 2000) + "bad token s3cret\x1b[2J", Fail: true}, "s3cret", "")
	if !raisedByScript(err) || !strings.HasSuffix(err.Error(), `bad token [redacted]\x1b[2J`) || len(err.Error()) > 2100 {
		t.Errorf("want the clean end of the script's message, got %v", err)
	}
	if machine.line != first {
		t.Error("the command line depends on the parameters")
	}
}

func raisedByScript(err error) bool {
	var raised *powershell.Error
	return errors.As(err, &raised)
}

type canned struct {
	output string
	err    error
}

func (c canned) Send(context.Context, string) (string, error) { return c.output, c.err }

const helloReply = "[reply eyJyZXN1bHQiOnsi\r\ndGV4dCI6ImhpIn19]"

func TestReplies(t *testing.T) {
	got, err := showValue.Run(t.Context(), canned{output: "\ufeffbanner\r\n" + helloReply + "\r\n#< CLIXML"}, value{})
	if err != nil || got.Text != "hi" {
		t.Errorf("a wrapped reply among other output gave %+v, %v", got, err)
	}
	for want, shell := range map[string]canned{
		"without a reply; its last output was \"Access is denied.\"": {output: "Access is denied."},
		"reading PowerShell's reply":                                 {output: "[reply AAAA]"},
		"connection lost":                                            {output: helloReply, err: errors.New("connection lost")},
	} {
		if err := showValue.Do(t.Context(), shell, value{}); err == nil || !strings.Contains(err.Error(), want) || raisedByScript(err) {
			t.Errorf("got %v, want an error of the transport with %q", err, want)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add(helloReply)
	f.Fuzz(func(t *testing.T, output string) {
		if err := showValue.Do(t.Context(), canned{output: output}, value{}); err == nil && !strings.Contains(output, "[reply ") {
			t.Errorf("%q passed for a reply", output)
		}
	})
}
