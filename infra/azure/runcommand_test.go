package azure

import (
	"embed"
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell/pwshtest"
)

//go:embed testdata/Show-Text.ps1
var testScripts embed.FS

type shown struct {
	Text string
	Fail bool
}

var showText = powershell.Load[shown, string](testScripts, "testdata/Show-Text.ps1")

func newRunCommand(t *testing.T) (*fixture, *runCommand) {
	g := NewWithT(t)
	f := newFixture(t)
	g.Expect(f.create(t.Context())).To(Succeed())
	p := f.platform()
	s, err := p.session()
	g.Expect(err).To(Succeed())
	return f, &runCommand{p, s, "windows-1"}
}

func TestRunCommandCarriesASecretThatNeitherScriptNorParameterShows(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	f, shell := newRunCommand(t)
	agent := pwshtest.Start(t)
	const secret = `abc123.made-up & ^ % "Ethernet0 2" C:\new`
	f.runScript = func(_, script, key string) string {
		sealed, err := base64.StdEncoding.DecodeString(regexp.MustCompile(`FromBase64String\('(.*)'\)`).FindStringSubmatch(script)[1])
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(string(sealed)).NotTo(ContainSubstring("ErrorActionPreference"))
		g.Expect(script + key).NotTo(ContainSubstring("abc123"))
		g.Expect(regexp.MustCompile(`^\w+$`).MatchString(key)).To(BeTrue(), "cmd.exe could change the key %q", key)
		return agent.Eval(t, `$global:ErrorActionPreference = 'Continue'; & ([scriptblock]::Create("$input")) -Key `+key, script)
	}
	// The second run first meets the status of the first.
	for _, text := range []string{"first", secret} {
		NewWithT(t).Expect(showText.Run(t.Context(), shell, shown{Text: text})).To(Equal(text))
	}
	err := showText.Do(t.Context(), shell, shown{Text: strings.Repeat("\u65e5", 9000) + " bad token " + secret, Fail: true}, secret)
	g.Expect(err).To(MatchError(ContainSubstring("bad token [redacted]")))
}

func TestRunCommandWithNoResultIsAnError(t *testing.T) {
	g := NewWithT(t)
	f, shell := newRunCommand(t)
	for range 2 * maxStalePolls {
		f.views["windows-1"] = append(f.views["windows-1"], armcompute.VirtualMachineRunCommandInstanceView{ExecutionState: new(armcompute.ExecutionStateRunning)})
	}
	_, err := shell.Send(t.Context(), "request")
	g.Expect(err).To(Succeed())

	f.runScript = func(string, string, string) string { return "" }
	_, err = shell.Send(t.Context(), "request")
	g.Expect(err).To(MatchError(ContainSubstring("no result of this script")))
}
