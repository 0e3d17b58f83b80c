package reports

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/bundle"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/require"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
)

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.OK(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func writeBundle(w io.Writer, stamp string) error {
	return bundle.WriteStamped(w, &diagnose.Snapshot{}, stamp)
}

// failRun writes the files of a failed run, which has not ended yet.
func failRun(t *testing.T, dir, prefix string) *Folder {
	t.Helper()
	folder, err := OpenFolder(dir, prefix)
	require.OK(t, err)
	_, err = folder.Write(sample.Cut(1, "timeout"))
	require.OK(t, err)
	_, err = folder.WriteBundle(writeBundle)
	require.OK(t, err)
	return folder
}

func writeFailedRun(t *testing.T, dir, prefix string) *Folder {
	t.Helper()
	folder := failRun(t, dir, prefix)
	require.OK(t, folder.Finish(exit.ErrFailure))
	return folder
}

func TestFolderLeavesAnotherToolsFiles(t *testing.T) {
	dir := t.TempDir()
	theirs := []string{"bundle.tar.gz", "junit_win01.xml", "report.html", "report.json"}
	for _, name := range theirs {
		require.OK(t, os.WriteFile(filepath.Join(dir, name), []byte("theirs, beside hybrid-e2e"), 0o644))
	}
	writeFailedRun(t, dir, "win")
	wantFiles(t, dir, "bundle.tar.gz", "bundle_hybrid-e2e_02.tar.gz", "junit_win01.xml", "junit_win02.xml",
		"report.html", "report.json", "report_hybrid-e2e_02.html", "report_hybrid-e2e_02.json")
	writeTo(t, dir, sample.Healthy(1))
	for _, name := range theirs {
		wantInOrder(t, contentOf(t, filepath.Join(dir, name)), "theirs")
	}
}

func TestAFolderIsRedUntilItsRunEndsWell(t *testing.T) {
	const green = `failures="0" errors="0"`
	dir := t.TempDir()
	files := writeTo(t, dir, sample.Healthy(1))
	wantInOrder(t, contentOf(t, files.junit), green)
	wantRed := func(reason string) {
		t.Helper()
		if text := contentOf(t, files.junit); strings.Contains(text, green) || !strings.Contains(text, reason) {
			t.Errorf("JUnit is green, or does not say %q:\n%s", reason, text)
		}
	}

	folder, err := OpenFolder(dir, "")
	require.OK(t, err)
	wantRed("has not ended")
	if strings.Contains(contentOf(t, files.json), `"pass"`) {
		t.Error("report.json still has the earlier verdict")
	}
	_, err = folder.Write(sample.Healthy(1))
	require.OK(t, errors.Join(err, folder.Finish(errors.New("--strict allows no skip"))))
	wantRed("--strict allows no skip")
}

func TestARunKeepsTheEvidenceOfOthers(t *testing.T) {
	dir := t.TempDir()
	writeFailedRun(t, dir, "a")
	evidence := map[string]bool{}
	for _, name := range []string{"bundle.tar.gz", "junit_a01.xml", "report.html", "report.json"} {
		evidence[contentOf(t, filepath.Join(dir, name))] = true
	}
	if info, err := os.Stat(filepath.Join(dir, "bundle.tar.gz")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the bundle is not its owner's alone: %v, %v", info, err)
	}
	writeTo(t, dir, sample.Healthy(1))
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		delete(evidence, contentOf(t, path))
	}
	if len(evidence) > 0 {
		t.Errorf("%d files of the failed run are not among %v", len(evidence), paths)
	}
}

func TestAFailedWriteLeavesTheEarlierFileWhole(t *testing.T) {
	dir := t.TempDir()
	folder := writeFailedRun(t, dir, "")
	path := filepath.Join(dir, "bundle.tar.gz")
	before := contentOf(t, path)
	_, err := folder.WriteBundle(func(w io.Writer, _ string) error {
		_, err := w.Write(make([]byte, 1<<16))
		return errors.Join(err, syscall.ENOSPC)
	})
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), path) || contentOf(t, path) != before {
		t.Errorf("the bundle changed, or the error is unclear: %v", err)
	}
	wantFiles(t, dir, "bundle.tar.gz", "junit_01.xml", "report.html", "report.json")
}

func TestOpenFolderRefusesUpFront(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	require.OK(t, os.WriteFile(file, nil, 0o644))
	if _, err := OpenFolder(filepath.Join(file, "below"), ""); err == nil || !strings.Contains(err.Error(), "--report-dir") {
		t.Errorf("a folder below a file gave %v", err)
	}
	if _, err := OpenFolder(filepath.Join(dir, "new"), "../x"); err == nil {
		t.Error("a prefix may leave the folder")
	}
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
