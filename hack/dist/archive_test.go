package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// The tar archive is unpacked and run by test/packaging.
func TestZipHoldsItsMembersInOneFolder(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "release.zip")
	NewWithT(t).Expect(writeArchive(path, packZip, "release", []member{{"agents/agent.exe", "main.go", 0o755}})).Error().NotTo(HaveOccurred())
	archive, err := zip.OpenReader(path)
	g.Expect(err).NotTo(HaveOccurred())
	defer archive.Close()
	got, err := fs.ReadFile(archive, "release/agents/agent.exe")
	want, _ := os.ReadFile("main.go")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(bytes.Equal(got, want)).To(BeTrue(), "the member differs from its source: %v", err)
}
