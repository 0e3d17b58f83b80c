//go:build lab && full

package lab_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	ossignal "os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/apiproxy"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// started is a run in the background.
type started struct {
	*exec.Cmd
	reports  string
	pipe     *os.File
	progress *bufio.Scanner
}

// allowHangUps keeps a run from inheriting an ignored SIGHUP, as it would if the tests ran under nohup.
func allowHangUps(t testing.TB) {
	hangUps := make(chan os.Signal, 1)
	ossignal.Notify(hangUps, syscall.SIGHUP)
	t.Cleanup(func() { ossignal.Stop(hangUps) })
}

func startRun(t testing.TB, lab labtest.Lab, flags ...string) started {
	t.Helper()
	g := NewWithT(t)
	run := started{reports: t.TempDir()}
	run.Cmd = lab.Command(append([]string{"run", "--kubeconfig", lab.Kubeconfig(t), "--report-dir", run.reports}, flags...)...)
	progress, out, err := os.Pipe()
	g.Expect(err).NotTo(HaveOccurred())
	defer out.Close()
	run.Stderr, run.Stdout, run.pipe, run.progress = out, io.Discard, progress, bufio.NewScanner(progress)
	g.Expect(run.Start()).To(Succeed())
	t.Cleanup(func() {
		_ = run.Process.Kill()
		_ = progress.Close()
	})
	return run
}

func (s started) awaitLine(t testing.TB, text string) {
	t.Helper()
	for s.progress.Scan() {
		if strings.Contains(s.progress.Text(), text) {
			return
		}
	}
	t.Fatalf("the run never printed %q", text)
}

func (s started) status() int {
	for s.progress.Scan() {
	}
	_ = s.Wait()
	return s.ProcessState.ExitCode()
}

func TestSurviveASignalWithReportsFirstAndCleanUpSecond(t *testing.T) {
	for line, signal := range map[string]syscall.Signal{
		"Outside":               syscall.SIGINT,
		"[nodes]":               syscall.SIGTERM,
		"[sandbox]":             syscall.SIGHUP,
		"[pod-to-pod]":          syscall.SIGINT,
		"looking for the cause": syscall.SIGTERM,
	} {
		t.Run(line, func(t *testing.T) {
			lab, g := labtest.Shared(t), NewWithT(t)
			dropOn(t, lab, "windows-1", "udp dport 4789")
			allowHangUps(t)
			run := startRun(t, lab, "--wait", "pod-path=3s")
			run.awaitLine(t, line)
			g.Expect(run.Process.Signal(signal)).To(Succeed())

			run.awaitLine(t, "wrote")
			g.Expect(labtest.ReadReport(t, run.reports)).To(And(HaveField("Interrupted", true), HaveField("Verdict", Not(Equal(result.VerdictPass)))))
			g.Expect(filepath.Join(run.reports, "junit_01.xml")).To(BeAnExistingFile())
			g.Expect(run.status()).To(Equal(130))
			g.Expect(namespacesOfRuns(t, lab)).To(BeEmpty())
		})
	}
}

func TestSurviveATimeoutWhichFailsAndSaysWhatWasAwaited(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	dropOn(t, lab, "windows-1", "udp dport 4789")
	run := lab.Run(t, "--focus", briefFocus, "--timeout", "15s", "--wait", "pod-path=1h")
	g.Expect(run.Status).To(Equal(1), run.String)
	g.Expect(run.Report.Specs).To(ContainElement(And(HaveField("State", result.Failed), HaveField("Message", ContainSubstring("-> windows-1")))), run.String)
}

func TestSurviveAKillThenCleanupWhichSparesALiveRun(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	const balancers = "kubectl get services -A -o name -l hybrid-e2e/role=lb"
	killed := startRun(t, lab)
	killed.awaitLine(t, "an address is assigned")
	g.Expect(killed.Process.Kill()).To(Succeed())
	killed.status()
	g.Expect(lab.Shell(t, balancers)).NotTo(BeEmpty())

	// The live run is held at its first pod for as long as cleanup takes.
	var swept string
	proxy := apiproxy.Start(t, lab.Kubeconfig(t), nil, before(createsPod, func() { swept = lab.Must(t, "cleanup", "--kubeconfig", lab.Kubeconfig(t)) }))
	expectCleanPass(t, lab.Run(t, "--kubeconfig", proxy.Kubeconfig, "--focus", briefFocus, "--wait", "api=2m"))
	g.Expect(swept).To(And(ContainSubstring("removing hybrid-e2e-"), ContainSubstring("sparing hybrid-e2e-")))
	g.Expect(namespacesOfRuns(t, lab) + lab.Shell(t, balancers)).To(BeEmpty())
}

func TestSurviveTwoRunsAtOnce(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	other := startRun(t, lab, "--strict")
	expectCleanPass(t, lab.Run(t, "--strict"))
	g.Expect(other.status()).To(BeZero())
}

func TestSurviveAFullDiskWithNoHalfWrittenReport(t *testing.T) {
	lab, g, disk, kept := labtest.Shared(t), NewWithT(t), t.TempDir(), t.TempDir()
	// The disk exists only in this command's mount namespace. It has room for the JUnit file, and not for every report.
	const script = `disk=$1 kept=$2; shift 2; mount -t tmpfs -o size=32k tmpfs "$disk"; "$@" --report-dir "$disk"; status=$?; cp -a "$disk/." "$kept"; exit $status`
	output := inFolder(t, lab, ".", nil, "unshare", "--mount", "sh", "-c", script, "sh", disk, kept,
		labtest.Binary(), "run", "--kubeconfig", lab.Kubeconfig(t), "--focus", briefFocus)

	g.Expect(output.Status).To(Equal(3), output.String)
	g.Expect(output.Stderr).To(ContainSubstring("no space left on device"))
	g.Expect(namespacesOfRuns(t, lab)).To(BeEmpty())
	files, err := os.ReadDir(kept)
	g.Expect(files, err).To(HaveLen(4))
	g.Expect(os.ReadFile(filepath.Join(kept, "junit_01.xml"))).To(ContainSubstring("<error "))
	endings := map[string]string{"junit_01.xml": `</testsuites>\s*$`, "report.json": `(?m)^}\s*\z`, "report.html": `</html>\s*$`, "report.md": `\|\n\n\z`}
	for _, file := range files {
		g.Expect(endings).To(HaveKey(file.Name()))
		g.Expect(os.ReadFile(filepath.Join(kept, file.Name()))).To(MatchRegexp(endings[file.Name()]))
	}
}
