//go:build lab

package lab_test

import (
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// footprint is all that a lab could leave on the machine.
type footprint struct {
	Cgroups, Links, Sysctls, Files, Mounts []string
	// Processes are the lab's own, and all their descendants.
	Processes []string
}

func takeFootprint(t *testing.T, lab labtest.Lab) (f footprint) {
	t.Helper()
	_ = filepath.WalkDir("/sys/fs/cgroup", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (strings.HasPrefix(entry.Name(), "hybrid-e2e") || entry.Name() == "k8s.io") {
			f.Cgroups = append(f.Cgroups, path)
			return fs.SkipDir
		}
		return nil
	})
	links, err := net.Interfaces()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, link := range links {
		f.Links = append(f.Links, link.Name)
	}
	for _, name := range []string{"vm/overcommit_memory", "kernel/panic", "kernel/panic_on_oops", "net/ipv4/ip_forward"} {
		value, _ := os.ReadFile("/proc/sys/" + name)
		f.Sysctls = append(f.Sysctls, name+"="+string(value))
	}
	mounts, _ := os.ReadFile("/proc/self/mounts")
	for mount := range strings.Lines(string(mounts)) {
		if strings.Contains(mount, lab.Dir) || strings.Contains(mount, "containerd") {
			f.Mounts = append(f.Mounts, mount)
		}
	}
	f.Files, _ = filepath.Glob(lab.Dir + "/*")
	for _, pid := range processesNaming(lab.Dir + "/hybrid-e2e-lab") {
		f.Processes = append(f.Processes, family(pid)...)
	}
	return f
}

func processesNaming(text string) (pids []string) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), text) {
			pids = append(pids, filepath.Base(filepath.Dir(file)))
		}
	}
	return pids
}

func family(pid string) []string {
	members := []string{pid}
	files, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, file := range files {
		children, _ := os.ReadFile(file)
		for _, child := range strings.Fields(string(children)) {
			members = append(members, family(child)...)
		}
	}
	return members
}

// expectDownLeavesNothing takes the lab down, and compares the machine with how it was before.
func expectDownLeavesNothing(t *testing.T, lab labtest.Lab, before, during footprint) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(len(during.Cgroups)).To(BeNumerically(">", len(before.Cgroups)), "the test cannot see the lab's cgroups")
	g.Expect(during.Processes).NotTo(BeEmpty(), "the test cannot see the lab's processes")
	g.Expect(during.Sysctls).To(Equal(before.Sysctls))

	lab.Must(t, "lab", "down")
	g.Expect(takeFootprint(t, lab)).To(Equal(before))
	for _, pid := range during.Processes {
		line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
		g.Expect(string(line)).To(BeEmpty(), "process %s remains", pid)
	}
	g.Expect(lab.Try(t, "lab", "kubeconfig")).To(And(HaveField("Status", 3), HaveField("Stderr", ContainSubstring("no lab is up"))))
}

func TestLabWithoutWindowsLeavesNothing(t *testing.T) {
	lab, g := labtest.Private(t), NewWithT(t)
	before := takeFootprint(t, lab)
	lab.Must(t, "lab", "up", "--linux", "1", "--windows", "0", "--flannel-version", "v0.28.4")
	g.Expect(lab.Shell(t, "kubectl get daemonset -n kube-flannel kube-flannel-ds -o jsonpath='{..containers[0].image}'")).To(HaveSuffix(":v0.28.4"))
	g.Expect(lab.Shell(t, "kubectl get nodes -o name")).To(Equal("node/linux-1"))

	run := lab.Run(t, "--focus", "windows")
	g.Expect(run.Status).To(Equal(1), run.String)
	g.Expect(run.Stdout).To(ContainSubstring("no Windows node"))
	g.Expect(run.Report.Findings[0].ID).To(Equal("no-windows-node"))

	expectDownLeavesNothing(t, lab, before, takeFootprint(t, lab))
}

func TestDownAfterKillLeavesNothing(t *testing.T) {
	for name, killLab := range map[string]bool{"the command is killed": false, "the lab is killed too": true} {
		t.Run(name, func(t *testing.T) {
			lab, g := labtest.Private(t), NewWithT(t)
			before := takeFootprint(t, lab)
			up := lab.Command("lab", "up", "--linux", "1", "--windows", "1")
			g.Expect(up.Start()).To(Succeed())
			g.Eventually(func() []string { return takeFootprint(t, lab).Cgroups }, "15m", "200ms").ShouldNot(HaveLen(len(before.Cgroups)))
			during := takeFootprint(t, lab)

			g.Expect(up.Process.Kill()).To(Succeed())
			g.Expect(up.Wait()).NotTo(Succeed())
			if killLab {
				kill := append([]string{"sh", "-c", `kill -9 "$@" || true`, "sh"}, processesNaming(lab.Dir+"/hybrid-e2e-lab")...)
				if os.Geteuid() != 0 {
					kill = append([]string{"sudo"}, kill...)
				}
				g.Expect(exec.Command(kill[0], kill[1:]...).Run()).To(Succeed())
			}
			expectDownLeavesNothing(t, lab, before, during)
		})
	}
}

func TestLabRefusesBadInputAtOnce(t *testing.T) {
	g := NewWithT(t)
	lab := labtest.Private(t)
	for _, c := range []struct{ args, message string }{
		{"up --linux 0", "at least 1 Linux node"},
		{"up --windows -1", "-1 Windows nodes"},
		{"up --linux 12 --windows 13", "at most 24"},
		{"up --windows " + strconv.Itoa(1<<63-1), "at most 24"},
		{"up --flannel-version v0.1", "v0.28.11"},
		{"up --fault nonsense", `no fault "nonsense"`},
		{"exec linux-1", "a command"},
		{"upp", "unknown command"},
	} {
		output := lab.Try(t, append([]string{"lab"}, strings.Fields(c.args)...)...)
		g.Expect(output.Status).To(Equal(2), "%s", output)
		g.Expect(output.Stderr).To(ContainSubstring(c.message))
	}
	g.Expect(takeFootprint(t, lab).Files).To(BeEmpty())
}
