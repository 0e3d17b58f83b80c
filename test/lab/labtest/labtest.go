// Package labtest drives the built command from outside, as a user does, against labs of the tests' own.
package labtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	// binaryVariable names the command to test. The default is bin/hybrid-e2e.
	binaryVariable = "HYBRID_E2E_BIN"
	// keepVariable names a folder in which the shared lab stays up between test runs.
	keepVariable = "HYBRID_E2E_KEEP_LAB"
)

// Lab is a folder for a lab's state, and the commands that run with it. The lab need not be up.
type Lab struct{ Dir string }

var shared struct {
	once   sync.Once
	lab    Lab
	remove func() error
	err    error
}

// Main is the body of TestMain. It removes the shared lab afterwards.
func Main(m *testing.M) {
	status := m.Run()
	if shared.remove != nil {
		if err := shared.remove(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			status = 1
		}
	}
	os.Exit(status)
}

// Shared returns the default lab, which is up. A test must leave it as it found it, and so cannot be parallel.
func Shared(t testing.TB) Lab {
	t.Helper()
	shared.once.Do(func() {
		if shared.lab.Dir = os.Getenv(keepVariable); shared.lab.Dir == "" {
			if shared.lab, shared.remove, shared.err = temporary(); shared.err != nil {
				return
			}
		}
		if output, err := shared.lab.Command("lab", "up").CombinedOutput(); err != nil {
			shared.err = fmt.Errorf("%w\n%s", err, output)
		}
	})
	NewWithT(t).Expect(shared.err).NotTo(HaveOccurred(), "starting the shared lab")
	return shared.lab
}

// Private returns a folder with no lab in it. Whatever lab the test starts there is removed when it ends.
func Private(t testing.TB) Lab {
	t.Helper()
	lab, remove, err := temporary()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		NewWithT(t).Expect(remove()).To(Succeed())
	})
	return lab
}

// temporary leaves the removal to a shell that waits for its input to close, so that it happens even if the tests are killed.
func temporary() (lab Lab, remove func() error, err error) {
	if _, err := os.Stat(Binary()); err != nil {
		return lab, nil, fmt.Errorf("%w: run 'make build', or set %s", err, binaryVariable)
	}
	if lab.Dir, err = os.MkdirTemp("", "hybrid-e2e-test-"); err != nil {
		return lab, nil, err
	}
	// `lab down` refuses while a run that was interrupted with the test is still cleaning up.
	janitor := exec.Command("sh", "-c", `trap '' INT HUP TERM; read -r _
		for _ in $(seq 60); do "$0" lab down >"$1/down.log" 2>&1 && exec rm -r "$1"; sleep 1; done; exit 1`, Binary(), lab.Dir)
	janitor.Env = lab.environment()
	input, err := janitor.StdinPipe()
	if err != nil {
		return lab, nil, err
	}
	return lab, func() error {
		if err := errors.Join(input.Close(), janitor.Wait()); err != nil {
			return fmt.Errorf("removing the lab: %w; see %s/down.log", err, lab.Dir)
		}
		return nil
	}, janitor.Start()
}

// Binary returns the path of the command under test.
func Binary() string {
	root, _ := os.Getwd()
	for root != filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
		root = filepath.Dir(root)
	}
	path := cmp.Or(os.Getenv(binaryVariable), "bin/hybrid-e2e")
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

// environment also hides the user's own cluster and report folder.
func (l Lab) environment() []string {
	return append(os.Environ(), "HYBRID_E2E_LAB_DIR="+l.Dir, "KUBECONFIG="+filepath.Join(l.Dir, "no-kubeconfig"), "KUBERNETES_SERVICE_HOST=", "ARTIFACTS=")
}

// Command returns the command with those arguments, for a test that starts or signals it itself.
func (l Lab) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary(), args...)
	cmd.Env = l.environment()
	return cmd
}

// Output is how a command ended.
type Output struct {
	Status         int
	Stdout, Stderr string
}

func (o Output) String() string {
	return fmt.Sprintf("exit status %d\n%s%s", o.Status, o.Stderr, o.Stdout)
}

// Capture runs any command to its end.
func Capture(t testing.TB, cmd *exec.Cmd) Output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatalf("running %s: %v", cmd, err)
	}
	return Output{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Try runs the command, whatever its exit status.
func (l Lab) Try(t testing.TB, args ...string) Output {
	t.Helper()
	return Capture(t, l.Command(args...))
}

// Must runs the command, fails the test unless it succeeds, and returns its standard output, trimmed.
func (l Lab) Must(t testing.TB, args ...string) string {
	t.Helper()
	output := l.Try(t, args...)
	NewWithT(t).Expect(output.Status).To(BeZero(), "hybrid-e2e %s: %s", strings.Join(args, " "), output)
	return strings.TrimSpace(output.Stdout)
}

// Kubeconfig returns the path of the lab's kubeconfig.
func (l Lab) Kubeconfig(t testing.TB) string {
	t.Helper()
	return l.Must(t, "lab", "kubeconfig")
}

// Cluster returns clients for the lab.
func (l Lab) Cluster(t testing.TB) *cluster.Cluster {
	t.Helper()
	c, err := cluster.Kubeconfig{Path: l.Kubeconfig(t)}.Connect()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return c
}

// Shell runs a script on this machine with KUBECONFIG set to the lab's, and fails the test unless it succeeds.
func (l Lab) Shell(t testing.TB, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Env = append(l.environment(), "KUBECONFIG="+l.Kubeconfig(t))
	output := Capture(t, cmd)
	NewWithT(t).Expect(output.Status).To(BeZero(), "%s: %s", script, output)
	return strings.TrimSpace(output.Stdout)
}

// Run is one run of the suites.
type Run struct {
	Output
	// Dir is the report folder.
	Dir    string
	Report result.Report
}

// Run runs the suites through the existing provider, with any further flags, whatever the verdict.
func (l Lab) Run(t testing.TB, flags ...string) Run {
	t.Helper()
	run := Run{Dir: t.TempDir()}
	run.Output = l.Try(t, append([]string{"run", "--kubeconfig", l.Kubeconfig(t), "--yes", "--report-dir", run.Dir}, flags...)...)
	NewWithT(t).Expect(filepath.Join(run.Dir, "report.json")).To(BeARegularFile(), "%s", run.Output)
	run.Report = ReadReport(t, run.Dir)
	return run
}

// ReadReport reads report.json in a report folder.
func ReadReport(t testing.TB, dir string) result.Report {
	t.Helper()
	var report result.Report
	data, err := os.ReadFile(filepath.Join(dir, "report.json"))
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "reading the report")
	return report
}
