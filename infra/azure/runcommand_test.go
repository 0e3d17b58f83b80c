package azure

import (
	"embed"
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell/pwshtest"
	"github.com/hybrid-e2e/hybrid-e2e/internal/require"
)

//go:embed testdata/Show-Text.ps1
var testScripts embed.FS

type shown struct {
	Text string
	Fail bool
}

var showText = powershell.Load[shown, string](testScripts, "testdata/Show-Text.ps1")

func newRunCommand(t *testing.T) (*fixture, *runCommand) {
	f := newFixture(t)
	require.OK(t, f.create(t.Context()))
	p := f.platform()
	s, err := p.session()
	require.OK(t, err)
	return f, &runCommand{p, s, "windows-1"}
}

func TestRunCommandCarriesASecretThatNeitherScriptNorParameterShows(t *testing.T) {
	t.Parallel()
	f, shell := newRunCommand(t)
	agent := pwshtest.Start(t)
	const secret = `abc123.made-up & ^ % "Ethernet0 2" C:\new`
	f.runScript = func(_, script, key string) string {
		sealed, err := base64.StdEncoding.DecodeString(regexp.MustCompile(`FromBase64String\('(.*)'\)`).FindStringSubmatch(script)[1])
		if err != nil || strings.Contains(string(sealed), "ErrorActionPreference") || strings.Contains(script+key, "abc123") {
			t.Errorf("the request is not encrypted: %v", err)
		}
		if !regexp.MustCompile(`^\w+$`).MatchString(key) {
			t.Errorf("cmd.exe could change the key %q", key)
		}
		return agent.Eval(t, `$global:ErrorActionPreference = 'Continue'; & ([scriptblock]::Create("$input")) -Key `+key, script)
	}
	// The second run first meets the status of the first.
	for _, text := range []string{"first", secret} {
		if got, err := showText.Run(t.Context(), shell, shown{Text: text}); err != nil || got != text {
			t.Errorf("got %q, %v; want %q", got, err, text)
		}
	}
	err := showText.Do(t.Context(), shell, shown{Text: strings.Repeat("\u65e5", 9000) + " bad token " + secret, Fail: true}, secret)
	require.Error(t, err, "bad token [redacted]")
}

func TestRunCommandWithNoResultIsAnError(t *testing.T) {
	f, shell := newRunCommand(t)
	for range 2 * maxStalePolls {
		f.views["windows-1"] = append(f.views["windows-1"], armcompute.VirtualMachineRunCommandInstanceView{ExecutionState: new(armcompute.ExecutionStateRunning)})
	}
	_, err := shell.Send(t.Context(), "request")
	require.OK(t, err)

	f.runScript = func(string, string, string) string { return "" }
	_, err = shell.Send(t.Context(), "request")
	require.Error(t, err, "no result of this script")
}
