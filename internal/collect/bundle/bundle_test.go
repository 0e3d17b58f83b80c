package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func example() *diagnose.Snapshot {
	taken := time.Date(2025, 3, 4, 5, 6, 7, 0, time.UTC)
	return &diagnose.Snapshot{
		Taken: taken,
		Nodes: []corev1.Node{{ObjectMeta: metav1.ObjectMeta{Name: "win-1", Labels: map[string]string{corev1.LabelOSStable: "windows"}}}},
		Logs: []diagnose.Log{{Source: "log of pod ../kube-proxy", Node: "win-1", Lines: []diagnose.LogLine{
			{Time: taken, Text: "unable to create proxier: source-vip flag not set", Count: 3},
		}}},
		Unread: []diagnose.Unread{{What: "pods", Reason: "forbidden", Forbidden: true}},
	}
}

func written(t testing.TB, snapshot *diagnose.Snapshot) []byte {
	t.Helper()
	var archive bytes.Buffer
	NewWithT(t).Expect(Write(&archive, snapshot)).To(Succeed())
	return archive.Bytes()
}

func unpacked(t *testing.T, archive []byte) string {
	t.Helper()
	g := NewWithT(t)
	r, err := gzip.NewReader(bytes.NewReader(archive))
	g.Expect(err).NotTo(HaveOccurred())
	data, err := io.ReadAll(r)
	g.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func TestABundleGivesBackItsSnapshot(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "bundle.tar.gz")
	g.Expect(WriteFile(path, example())).To(Succeed())
	if runtime.GOOS != "windows" {
		NewWithT(t).Expect(os.Stat(path)).To(HaveField("Mode()", os.FileMode(0o600)))
	}
	archive, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	files := tar.NewReader(strings.NewReader(unpacked(t, archive)))
	for _, name := range []string{ManifestFile, SnapshotFile} {
		NewWithT(t).Expect(files.Next()).To(HaveField("Name", folder+name))
	}
	got, err := ParseSnapshot(files)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(got).To(BeComparableTo(example()))
	text := unpacked(t, archive)
	g.Expect(text).To(ContainSubstring("/logs/01-log_of_pod_kube-proxy.log"))
	g.Expect(text).NotTo(ContainSubstring(result.StandInNotice))
}

func TestABundleHoldsNoSecretAndOwnsUpToStandIns(t *testing.T) {
	g := NewWithT(t)
	snapshot := example()
	snapshot.Nodes[0].Labels[cluster.StandInLabel] = "true"
	snapshot.Nodes[0].Annotations = map[string]string{"rke2.io/node-args": `["server","--token","planted-token"]`}
	snapshot.Logs[0].Lines = []diagnose.LogLine{{Text: "joining with planted-token and password=planted-password"}}
	text := unpacked(t, written(t, snapshot))
	g.Expect(text).NotTo(ContainSubstring("planted"))
	g.Expect(strings.Count(text, result.StandInNotice)).To(Equal(2))
}

// The sample sets every field of format 1, and must never be edited: every later release has to read it.
func TestFormatOneOpensWhole(t *testing.T) {
	g := NewWithT(t)
	NewWithT(t).Expect(ParseManifest([]byte(`{"kind":"hybrid-e2e-bundle","schemaVersion":1,"writtenBy":"v0"}`))).Error().NotTo(HaveOccurred())
	saved, err := os.ReadFile("testdata/snapshot-v1.json")
	g.Expect(err).NotTo(HaveOccurred())
	strict := json.NewDecoder(bytes.NewReader(saved))
	strict.DisallowUnknownFields()
	g.Expect(strict.Decode(&diagnose.Snapshot{})).To(Succeed())
	snapshot, err := ParseSnapshot(bytes.NewReader(saved))
	g.Expect(err).NotTo(HaveOccurred())
	found := diagnose.Findings(snapshot)
	g.Expect(found).NotTo(BeEmpty())
	g.Expect(found[0].ID).To(Equal("calico-strict-affinity"))
}

func TestForeignManifestsAreRefused(t *testing.T) {
	g := NewWithT(t)
	_, err := ParseManifest([]byte(`{"kind":"other"}`))
	g.Expect(err).To(MatchError(ErrNotABundle), "another program's: %v", err)
	later := `{"kind":"hybrid-e2e-bundle","schemaVersion":2,"writtenBy":"v9"}`
	_, err = ParseManifest([]byte(later))
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("format 2, from hybrid-e2e v9"))
}

func FuzzParseSnapshot(f *testing.F) {
	f.Add(`{"nodes":[{"metadata":{"name":"a"}}],"windows":[{"node":"a","complete":["networks"]}],"run":{"specs":[{"state":"failed","paths":[{}]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		snapshot, err := ParseSnapshot(strings.NewReader(text))
		NewWithT(t).Expect(err == nil && diagnose.Findings(snapshot) == nil).To(BeFalse(), "there is no list of findings")
	})
}
