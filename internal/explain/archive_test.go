package explain

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/bundle"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/require"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
)

const noSourceVIP = "unable to create proxier: source-vip flag not set\n"

func write(w io.Writer, text string) error {
	_, err := io.WriteString(w, text)
	return err
}

func gzipped(t testing.TB, data []byte) []byte {
	var archive bytes.Buffer
	w := gzip.NewWriter(&archive)
	require.OK(t, write(w, string(data)), w.Close())
	return archive.Bytes()
}

// tarred takes names and contents in turn.
func tarred(t testing.TB, files ...string) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for i := 0; i < len(files); i += 2 {
		require.OK(t, w.WriteHeader(&tar.Header{Name: files[i], Size: int64(len(files[i+1]))}), write(w, files[i+1]))
	}
	require.OK(t, w.Close())
	return archive.Bytes()
}

func zipped(t testing.TB, name, text string) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	file, err := w.Create(name)
	require.OK(t, err)
	require.OK(t, write(file, text), w.Close())
	return archive.Bytes()
}

func failedRun(t testing.TB) (*diagnose.Snapshot, []byte) {
	snapshot := &diagnose.Snapshot{
		Taken: time.Date(2025, 3, 4, 5, 0, 0, 0, time.UTC),
		Nodes: []corev1.Node{{ObjectMeta: metav1.ObjectMeta{Name: "win-1", Labels: map[string]string{corev1.LabelOSStable: "windows", cluster.StandInLabel: "true"}}}},
		Logs:  []diagnose.Log{{Source: "kube-proxy", Node: "win-1", Lines: []diagnose.LogLine{{Text: noSourceVIP}, {Text: "x failed (add): no sprocket"}}}},
	}
	var archive bytes.Buffer
	require.OK(t, bundle.Write(&archive, snapshot))
	return snapshot, archive.Bytes()
}

func folderOf(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		require.OK(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	return root
}

func TestABundleGivesTheFindingsOfItsRunInAnyWrapping(t *testing.T) {
	snapshot, archive := failedRun(t)
	want := diagnose.Findings(snapshot)
	if ids(want) != "source-vip-missing unrecognised-error" {
		t.Fatalf("the run has %+v", want)
	}
	var report bytes.Buffer
	require.OK(t, reports.WriteFindingsJSON(&report, want))
	unpacked := map[string]string{}
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	require.OK(t, err)
	for files := tar.NewReader(plain); ; {
		header, err := files.Next()
		if err != nil {
			break
		}
		text, err := io.ReadAll(files)
		require.OK(t, err)
		unpacked[header.Name] = string(text)
	}
	for name, files := range map[string]map[string]string{
		"alone":    {"any-name": string(archive)},
		"in a zip": {"artifacts.zip": string(zipped(t, "bundle.tar.gz", string(archive)))},
		"unpacked": unpacked,
		"among reports": {
			"bundle.tar.gz": string(archive), "report.json": report.String(),
			"junit_01.xml": `<testsuite name="hybrid-e2e">An adapter was not found</testsuite>`,
		},
	} {
		got, err := Run(t.Context(), []string{folderOf(t, files)}, Options{})
		if diff := cmp.Diff(want, got.Findings); err != nil || diff != "" || !got.StandIns {
			t.Errorf("%s: %v, stand-ins %t\n%s", name, err, got.StandIns, diff)
		}
	}
}

func TestOwnRulesApplyToBundlesAndText(t *testing.T) {
	_, archive := failedRun(t)
	rules := filepath.Join(folderOf(t, map[string]string{"r.yaml": "\ufeffrules:\r\n- {id: acme, cause: Mine., match: [no sprocket]}\r\n"}), "r.yaml")
	for _, input := range []string{string(archive), noSourceVIP + "\nx failed (add): no sprocket"} {
		got, err := Run(t.Context(), []string{Stdin}, Options{Stdin: strings.NewReader(input), RuleFiles: []string{rules}})
		if err != nil || ids(got.Findings) != "acme source-vip-missing" {
			t.Errorf("got %q, %v", ids(got.Findings), err)
		}
	}
}

func TestFoldersAndArchivesOfLogsAreReadWhole(t *testing.T) {
	root := folderOf(t, map[string]string{
		"a/kube-proxy.log": noSourceVIP, "a/kube-proxy.log.1.gz": string(gzipped(t, []byte(noSourceVIP))),
		"logs.tar": string(tarred(t, "../../up.log", noSourceVIP, "manifest.json", "{}")), "logs.zip": string(zipped(t, "b/c.txt", noSourceVIP)),
		"empty.log": "", "trace.etl": "\x00\x01\x02",
	})
	got, err := Run(t.Context(), []string{root, root}, Options{})
	if err != nil || len(got.Findings) != 1 || got.Findings[0].Count != 4 || len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "trace.etl") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	var huge bytes.Buffer
	require.OK(t, tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "big.log", Size: MaxUnpacked + 1}))
	var hugeZip bytes.Buffer
	w := zip.NewWriter(&hugeZip)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "big.log", UncompressedSize64: MaxUnpacked + 1})
	require.OK(t, err, w.Close())
	nested := []byte(noSourceVIP)
	for range maxDepth + 1 {
		nested = gzipped(t, nested)
	}
	const manifest = `{"kind": "hybrid-e2e-bundle", "schemaVersion": 1}`
	for input, want := range map[string]string{
		"":                                 "it is empty",
		"\xff\xfe \x00\r\x00\n\x00":        "it is empty",
		"<!DOCTYPE html><title>hybrid-e2e": "give the run's bundle",
		"\x7fELF\x02\x01\x01\x00":          "binary data",
		string(gzipped(t, huge.Bytes())):   "more than the limit of 1 GiB",
		hugeZip.String():                   "more than the limit of 1 GiB",
		string(nested):                     "nested too deeply",
		string(zipped(t, "a", "b")[:40]):   "truncated",

		string(tarred(t, "a.png", "\x00\x01")):                                     "no text file",
		string(tarred(t, "manifest.json", manifest)):                               "no snapshot.json",
		string(tarred(t, "manifest.json", manifest, "snapshot.json", "{")):         "reading the bundle's snapshot.json",
		string(tarred(t, "manifest.json", strings.Replace(manifest, "1", "2", 1))): "format 2",
	} {
		got, err := Run(t.Context(), []string{Stdin}, Options{Stdin: strings.NewReader(input)})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "reading standard input: ") || got.Findings != nil {
			t.Errorf("%.20q: got %v and %v, want %q", input, got.Findings, err, want)
		}
	}
}

func TestEveryTruncationOfABundleIsRefused(t *testing.T) {
	_, archive := failedRun(t)
	for size := 2; size < len(archive); size += 1 + (len(archive)-size)/20 {
		got, err := Run(t.Context(), []string{Stdin}, Options{Stdin: bytes.NewReader(archive[:size])})
		if !errors.Is(err, errTruncated) || got.Findings != nil {
			t.Errorf("%d of %d bytes: got %v, %v", size, len(archive), got.Findings, err)
		}
	}
}

func TestOneBadFileLosesNoOther(t *testing.T) {
	got, err := Run(t.Context(), []string{"testdata/absent.log", "testdata/describe-pod.txt"}, Options{})
	if !errors.Is(err, os.ErrNotExist) || ids(got.Findings) != "calico-strict-affinity" {
		t.Errorf("got %q, %v", ids(got.Findings), err)
	}
}
