package reports

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/bundle"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
)

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	g := NewWithT(t)
	entries, err := os.ReadDir(dir)
	g.Expect(err).To(Succeed())
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	g.Expect(got).To(BeComparableTo(want))
}

func writeBundle(w io.Writer, stamp string) error {
	return bundle.WriteStamped(w, &diagnose.Snapshot{}, stamp)
}

// failRun writes the files of a failed run, which has not ended yet.
func failRun(t *testing.T, dir, prefix string) *Folder {
	t.Helper()
	g := NewWithT(t)
	folder, err := OpenFolder(dir, prefix)
	g.Expect(err).To(Succeed())
	_, err = folder.Write(sample.Cut(1, "timeout"))
	g.Expect(err).To(Succeed())
	_, err = folder.WriteBundle(writeBundle)
	g.Expect(err).To(Succeed())
	return folder
}

func writeFailedRun(t *testing.T, dir, prefix string) *Folder {
	t.Helper()
	folder := failRun(t, dir, prefix)
	NewWithT(t).Expect(folder.Finish(exit.ErrFailure)).To(Succeed())
	return folder
}

func TestFolderLeavesAnotherToolsFiles(t *testing.T) {
	dir := t.TempDir()
	theirs := []string{"bundle.tar.gz", "junit_win01.xml", "report.html", "report.json", "report.md"}
	for _, name := range theirs {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte("theirs, beside hybrid-e2e"), 0o644)).To(Succeed())
	}
	writeFailedRun(t, dir, "win")
	wantFiles(t, dir, "bundle.tar.gz", "bundle_hybrid-e2e_02.tar.gz", "junit_win01.xml", "junit_win02.xml",
		"report.html", "report.json", "report.md", "report_hybrid-e2e_02.html", "report_hybrid-e2e_02.json", "report_hybrid-e2e_02.md")
	writeTo(t, dir, sample.Healthy(1))
	for _, name := range theirs {
		wantInOrder(t, contentOf(t, filepath.Join(dir, name)), "theirs")
	}
}

func TestAFolderIsRedUntilItsRunEndsWell(t *testing.T) {
	g := NewWithT(t)
	const green = `failures="0" errors="0"`
	dir := t.TempDir()
	files := writeTo(t, dir, sample.Healthy(1))
	wantInOrder(t, contentOf(t, files.junit), green)
	wantRed := func(reason string) {
		t.Helper()
		text := contentOf(t, files.junit)
		g.Expect(text).NotTo(ContainSubstring(green))
		g.Expect(text).To(ContainSubstring(reason))
	}

	folder, err := OpenFolder(dir, "")
	g.Expect(err).To(Succeed())
	wantRed("has not ended")
	g.Expect(contentOf(t, files.json)).NotTo(ContainSubstring(`"pass"`), "report.json still has the earlier verdict")
	g.Expect(contentOf(t, files.markdown)).To(ContainSubstring("hybrid-e2e: error"))
	_, err = folder.Write(sample.Healthy(1))
	g.Expect(errors.Join(err, folder.Finish(errors.New("--strict allows no skip")))).To(Succeed())
	wantRed("--strict allows no skip")
}

func TestARunKeepsTheEvidenceOfOthers(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	writeFailedRun(t, dir, "a")
	evidence := map[string]bool{}
	for _, name := range []string{"bundle.tar.gz", "junit_a01.xml", "report.html", "report.json", "report.md"} {
		evidence[contentOf(t, filepath.Join(dir, name))] = true
	}
	info, err := os.Stat(filepath.Join(dir, "bundle.tar.gz"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(runtime.GOOS != "windows" && info.Mode().Perm() != 0o600).To(BeFalse(), "the bundle is not its owner's alone: %v, %v", info, err)
	writeTo(t, dir, sample.Healthy(1))
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		delete(evidence, contentOf(t, path))
	}
	g.Expect(evidence).To(BeEmpty())
}

func TestAFailedWriteLeavesTheEarlierFileWhole(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	folder := writeFailedRun(t, dir, "")
	path := filepath.Join(dir, "bundle.tar.gz")
	before := contentOf(t, path)
	_, err := folder.WriteBundle(func(w io.Writer, _ string) error {
		_, err := w.Write(make([]byte, 1<<16))
		return errors.Join(err, syscall.ENOSPC)
	})
	g.Expect(err).To(MatchError(syscall.ENOSPC))
	g.Expect(err.Error()).To(ContainSubstring(path))
	g.Expect(contentOf(t, path)).To(Equal(before))
	wantFiles(t, dir, "bundle.tar.gz", "junit_01.xml", "report.html", "report.json", "report.md")
}

func TestOpenFolderRefusesUpFront(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	g.Expect(os.WriteFile(file, nil, 0o644)).To(Succeed())
	_, err := OpenFolder(filepath.Join(file, "below"), "")
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("--report-dir"))
	_, err = OpenFolder(filepath.Join(dir, "new"), "../x")
	g.Expect(err).To(HaveOccurred(), "a prefix may leave the folder")
	wantFiles(t, dir, "file")
}

func BenchmarkWriteFolder(b *testing.B) {
	for _, nodes := range []int{100, 5000} {
		b.Run(fmt.Sprintf("%d-nodes", nodes), func(b *testing.B) {
			report, dir := sample.Cut(nodes/2, "i/o timeout"), b.TempDir()
			for b.Loop() {
				writeTo(b, dir, report)
			}
		})
	}
}
