//go:build packaging

// Package packaging tests hybrid-e2e as users get it, from outside the checkout. Each test starts a lab.
package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

const module = "github.com/hybrid-e2e/hybrid-e2e"

func checkout(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("../..")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return root
}

// in runs a program in a folder, with further variables, and fails the test unless it succeeds.
func in(t *testing.T, dir string, variables []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), variables...)
	output := labtest.Capture(t, cmd)
	NewWithT(t).Expect(output.Status).To(Equal(0), "%+v", cmd)
	return strings.TrimSpace(output.Stdout)
}

// passesInTheLab runs the program from an empty folder, with every default, and returns the report.
func passesInTheLab(t *testing.T, program string) result.Report {
	t.Helper()
	g := NewWithT(t)
	cmd := labtest.Private(t).Command("run", "--provider", "lab")
	cmd.Path, cmd.Dir = program, t.TempDir()
	output := labtest.Capture(t, cmd)
	g.Expect(output.Status).To(Equal(0))
	report := labtest.ReadReport(t, filepath.Join(cmd.Dir, "_artifacts"))
	g.Expect(report.Verdict).To(Equal(result.VerdictPass), "the verdict is %s", report.Verdict)
	return report
}

func TestAnUnpackedArchiveRuns(t *testing.T) {
	const version = "v0.0.1-test"
	dir, name := t.TempDir(), "hybrid-e2e_"+version+"_linux_"+runtime.GOARCH
	in(t, checkout(t), nil, "go", "run", "./hack/dist", "-version", version, "-out", dir, "linux/"+runtime.GOARCH)
	in(t, dir, nil, "sha256sum", "--check", "--strict", "SHA256SUMS")
	in(t, dir, nil, "tar", "-xzf", name+".tar.gz")
	unpacked := filepath.Join(dir, name)
	in(t, unpacked, nil, "ls", "LICENSE", "deploy/rbac.yaml",
		"agents/hybrid-e2e-agent-linux-amd64", "agents/hybrid-e2e-agent-linux-arm64", "agents/hybrid-e2e-agent-windows-amd64.exe")

	program := filepath.Join(unpacked, "hybrid-e2e")
	in(t, dir, nil, "bash", "-ec", `source <("$0" completion bash); complete -p hybrid-e2e`, program)
	NewWithT(t).Expect(passesInTheLab(t, program).Run.HarnessVersion).To(Equal(version))
}

func TestGoInstallRuns(t *testing.T) {
	repository, bin := t.TempDir(), t.TempDir()
	git := func(args ...string) string {
		settings := []string{"--git-dir", repository, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"}
		return in(t, checkout(t), nil, "git", append(settings, args...)...)
	}
	in(t, repository, nil, "git", "init", "--bare", "--initial-branch", "main")
	git("add", "--all")
	git("commit", "--message", "The working tree")

	in(t, bin, []string{
		"GOBIN=" + bin, "GOPRIVATE=" + module,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		// Nothing but the local repository may be asked.
		"GIT_ALLOW_PROTOCOL=file",
	}, "go", "install", module+"/cmd/hybrid-e2e@"+git("rev-parse", "HEAD"))

	// There is no agent beside this program, so it compiles one.
	NewWithT(t).Expect(passesInTheLab(t, filepath.Join(bin, "hybrid-e2e")).Run.HarnessVersion).To(HavePrefix("v0.0.0-"))
}
