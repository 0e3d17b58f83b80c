package remote_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

// fakePrograms puts shell scripts first on PATH.
func fakePrograms(t *testing.T, scripts map[string]string) {
	t.Helper()
	bin := t.TempDir()
	for name, script := range scripts {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700)).To(Succeed())
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
}

// Git for Windows installs with core.autocrlf=true (git-for-windows/build-extra, installer/install.iss).
func TestAScriptWithCRLFRuns(t *testing.T) {
	fakePrograms(t, map[string]string{"id": "echo 0"})
	script := strings.ReplaceAll("set -euo pipefail\nif true; then\n  echo \"$1\"\nfi\n", "\n", "\r\n")
	NewWithT(t).Expect(remote.Local{}.Run(t.Context(), remote.Script(script, "ran"))).To(BeEquivalentTo("ran\n"))
}

func TestACloneWithAutoCRLFKeepsScriptsAsTheyAre(t *testing.T) {
	clone := exec.Command("sh", "-ec", `cp ../../../.gitattributes ../../../Makefile ../../builder/scripts/firewall.sh "$0"; cd "$0"
		git init --quiet; git add .; rm Makefile firewall.sh; git -c core.autocrlf=true checkout --quiet .; cat Makefile firewall.sh`, t.TempDir())
	NewWithT(t).Expect(clone.CombinedOutput()).To(And(ContainSubstring("pipefail"), Not(ContainSubstring("\r"))))
}

// PowerShell/PowerShell issues 8635 and 27774.
func TestAChildDoesNotInheritTheModulePathOfPowerShell7(t *testing.T) {
	t.Setenv("PSModulePath", `C:\Program Files\PowerShell\7\Modules`)
	NewWithT(t).Expect(remote.Local{}.Run(t.Context(), remote.Cmd("env"))).To(And(ContainSubstring("PATH="), Not(ContainSubstring("PSModulePath"))))
}

// By sudo(8), -v extends the time for which the password is remembered, and -n never asks for it.
func TestSudoIsRenewedAgainAndAgain(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	fakePrograms(t, map[string]string{"id": "echo 1000", "sudo": `echo "$*" >>` + log})
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() { remote.RenewSudo(ctx, time.Millisecond); close(ended) }()
	NewWithT(t).Eventually(func() ([]byte, error) { return os.ReadFile(log) }, "30s").Should(HavePrefix("-n -v\n-n -v\n"))
	stop()
	<-ended
}
