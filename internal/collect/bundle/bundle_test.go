package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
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
	if err := Write(&archive, snapshot); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func unpacked(t *testing.T, archive []byte) string {
	t.Helper()
	r, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestABundleGivesBackItsSnapshot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bundle.tar.gz")
	if err := WriteFile(path, example()); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("others may read the bundle: %v, %v", info, err)
	}
	archive, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files := tar.NewReader(strings.NewReader(unpacked(t, archive)))
	for _, name := range []string{ManifestFile, SnapshotFile} {
		if header, err := files.Next(); err != nil || header.Name != folder+name {
			t.Fatalf("got %+v, %v in place of %s", header, err, name)
		}
	}
	got, err := ParseSnapshot(files)
	if diff := cmp.Diff(example(), got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if text := unpacked(t, archive); !strings.Contains(text, "/logs/01-log_of_pod_kube-proxy.log") || strings.Contains(text, result.StandInNotice) {
		t.Error("the log's copy has an unsafe name, or real nodes are called stand-ins")
	}
}

func TestABundleHoldsNoSecretAndOwnsUpToStandIns(t *testing.T) {
	snapshot := example()
	snapshot.Nodes[0].Labels[cluster.StandInLabel] = "true"
	snapshot.Nodes[0].Annotations = map[string]string{"rke2.io/node-args": `["server","--token","planted-token"]`}
	snapshot.Logs[0].Lines = []diagnose.LogLine{{Text: "joining with planted-token and password=planted-password"}}
	text := unpacked(t, written(t, snapshot))
	if strings.Contains(text, "planted") {
		t.Errorf("a secret is left in %q", strings.ReplaceAll(text, "\x00", ""))
	}
	if n := strings.Count(text, result.StandInNotice); n != 2 {
		t.Errorf("the notice stands %d times, and should be in the manifest and the README", n)
	}
}

// The sample sets every field of format 1, and must never be edited: every later release has to read it.
func TestFormatOneOpensWhole(t *testing.T) {
	if _, err := ParseManifest([]byte(`{"kind":"hybrid-e2e-bundle","schemaVersion":1,"writtenBy":"v0"}`)); err != nil {
		t.Error(err)
	}
	saved, err := os.ReadFile("testdata/snapshot-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	strict := json.NewDecoder(bytes.NewReader(saved))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&diagnose.Snapshot{}); err != nil {
		t.Errorf("a field would be lost: %v", err)
	}
	snapshot, err := ParseSnapshot(bytes.NewReader(saved))
	if err != nil {
		t.Fatal(err)
	}
	if found := diagnose.Findings(snapshot); len(found) == 0 || found[0].ID != "calico-strict-affinity" {
		t.Errorf("got %+v", found)
	}
}

func TestForeignManifestsAreRefused(t *testing.T) {
	if _, err := ParseManifest([]byte(`{"kind":"other"}`)); !errors.Is(err, ErrNotABundle) {
		t.Errorf("another program's: %v", err)
	}
	later := `{"kind":"hybrid-e2e-bundle","schemaVersion":2,"writtenBy":"v9"}`
	if _, err := ParseManifest([]byte(later)); err == nil || !strings.Contains(err.Error(), "format 2, from hybrid-e2e v9") {
		t.Errorf("a later version's: %v", err)
	}
}

func FuzzParseSnapshot(f *testing.F) {
	f.Add(`{"nodes":[{"metadata":{"name":"a"}}],"windows":[{"node":"a","complete":["networks"]}],"run":{"specs":[{"state":"failed","paths":[{}]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if snapshot, err := ParseSnapshot(strings.NewReader(text)); err == nil && diagnose.Findings(snapshot) == nil {
			t.Error("there is no list of findings")
		}
	})
}
