package powershell_test

import (
	"context"
	"embed"
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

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
	g := NewWithT(t)
	machine := &process{t: t}
	shell := powershell.On(machine)
	sent := value{Text: "Ethernet0 2 'a' \"b\" \u2019c\u2019 $(1+1) `n %PATH% & ^ \u65e5\u672c\r\n[reply AAAA]", List: []string{"only one"}}
	got, err := showValue.Run(t.Context(), shell, sent)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(got).To(BeComparableTo(sent))
	first := machine.line
	cmdLimit := 8191
	g.Expect(len(first)).To(BeNumerically("<=", cmdLimit))

	err = showValue.Do(t.Context(), shell, value{Text: strings.Repeat("noise ", 2000) + "bad token s3cret\x1b[2J", Fail: true}, "s3cret", "")
	g.Expect(raisedByScript(err)).To(BeTrue(), "want the clean end of the script's message, got %v", err)
	g.Expect(err.Error()).To(HaveSuffix(`bad token [redacted]\x1b[2J`))
	g.Expect(len(err.Error())).To(BeNumerically("<=", 2100))
	g.Expect(machine.line).To(Equal(first), "the command line depends on the parameters")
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
	g := NewWithT(t)
	got, err := showValue.Run(t.Context(), canned{output: "\ufeffbanner\r\n" + helloReply + "\r\n#< CLIXML"}, value{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(got.Text).To(Equal("hi"))
	for want, shell := range map[string]canned{
		"without a reply; its last output was \"Access is denied.\"": {output: "Access is denied."},
		"reading PowerShell's reply":                                 {output: "[reply AAAA]"},
		"connection lost":                                            {output: helloReply, err: errors.New("connection lost")},
	} {
		err := showValue.Do(t.Context(), shell, value{})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
		NewWithT(t).Expect(raisedByScript(err)).To(BeFalse())
	}
}

func FuzzReply(f *testing.F) {
	f.Add(helloReply)
	f.Fuzz(func(t *testing.T, output string) {
		err := showValue.Do(t.Context(), canned{output: output}, value{})
		NewWithT(t).Expect(err == nil && !strings.Contains(output, "[reply ")).To(BeFalse(), "%q passed for a reply", output)
	})
}

func TestWindowsOwnProgramsAndHashesNeedNeitherPathNorModule(t *testing.T) {
	t.Parallel()
	machine := pwshtest.StartWindows(t)
	machine.Reset(t)
	machine.Eval(t, `Write-FakeFile C:\Windows\System32\whoami.exe "#!/bin/sh`+"`n"+`echo of Windows"; chmod +x (ConvertTo-FakePath C:\Windows\System32\whoami.exe)
		Add-FakeProgram whoami.exe { throw 'whoami: extra operand' }
		function global:Get-FileHash { throw 'The term is not recognized' }
		Write-FakeFile C:\image abc`)
	got := machine.Eval(t, `. ([scriptblock]::Create("$input")); Invoke-Program whoami.exe '/groups'; Get-Sha256 C:\image`, powershell.Library())
	// The digest is the example of FIPS 180-2.
	NewWithT(t).Expect(got).To(Equal("of Windows\nba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"))
}
