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
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/bundle"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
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
	NewWithT(t).Expect(errors.Join(write(w, string(data)), w.Close())).To(Succeed())
	return archive.Bytes()
}

// tarred takes names and contents in turn.
func tarred(t testing.TB, files ...string) []byte {
	g := NewWithT(t)
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for i := 0; i < len(files); i += 2 {
		g.Expect(errors.Join(w.WriteHeader(&tar.Header{Name: files[i], Size: int64(len(files[i+1]))}), write(w, files[i+1]))).To(Succeed())
	}
	g.Expect(w.Close()).To(Succeed())
	return archive.Bytes()
}

func zipped(t testing.TB, name, text string) []byte {
	g := NewWithT(t)
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	file, err := w.Create(name)
	g.Expect(err).To(Succeed())
	g.Expect(errors.Join(write(file, text), w.Close())).To(Succeed())
	return archive.Bytes()
}

func failedRun(t testing.TB) (*diagnose.Snapshot, []byte) {
	snapshot := &diagnose.Snapshot{
		Taken: time.Date(2025, 3, 4, 5, 0, 0, 0, time.UTC),
		Nodes: []corev1.Node{{ObjectMeta: metav1.ObjectMeta{Name: "win-1", Labels: map[string]string{corev1.LabelOSStable: "windows", cluster.StandInLabel: "true"}}}},
		Logs:  []diagnose.Log{{Source: "kube-proxy", Node: "win-1", Lines: []diagnose.LogLine{{Text: noSourceVIP}, {Text: "x failed (add): no sprocket"}}}},
	}
	var archive bytes.Buffer
	NewWithT(t).Expect(bundle.Write(&archive, snapshot)).To(Succeed())
	return snapshot, archive.Bytes()
}

func folderOf(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		NewWithT(t).Expect(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))).To(Succeed())
	}
	return root
}

func TestABundleGivesTheFindingsOfItsRunInAnyWrapping(t *testing.T) {
	g := NewWithT(t)
	snapshot, archive := failedRun(t)
	want := diagnose.Findings(snapshot)
	g.Expect(ids(want)).To(Equal("source-vip-missing unrecognised-error"), "the run has %+v", want)
	var report bytes.Buffer
	g.Expect(reports.WriteFindingsJSON(&report, want)).To(Succeed())
	unpacked := map[string]string{}
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	g.Expect(err).To(Succeed())
	for files := tar.NewReader(plain); ; {
		header, err := files.Next()
		if err != nil {
			break
		}
		text, err := io.ReadAll(files)
		g.Expect(err).To(Succeed())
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
		diff := cmp.Diff(want, got.Findings)
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(diff).To(BeEmpty(), name)
		g.Expect(got.StandIns).To(BeTrue(), "%s: %v, stand-ins %t\n%s", name, err, got.StandIns, diff)
	}
}

func TestOwnRulesApplyToBundlesAndText(t *testing.T) {
	g := NewWithT(t)
	_, archive := failedRun(t)
	rules := filepath.Join(folderOf(t, map[string]string{"r.yaml": "\ufeffrules:\r\n- {id: acme, cause: Mine., match: [no sprocket]}\r\n"}), "r.yaml")
	for _, input := range []string{string(archive), noSourceVIP + "\nx failed (add): no sprocket"} {
		got, err := Run(t.Context(), []string{Stdin}, Options{Stdin: strings.NewReader(input), RuleFiles: []string{rules}})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(ids(got.Findings)).To(Equal("acme source-vip-missing"))
	}
}

func TestFoldersAndArchivesOfLogsAreReadWhole(t *testing.T) {
	g := NewWithT(t)
	root := folderOf(t, map[string]string{
		"a/kube-proxy.log": noSourceVIP, "a/kube-proxy.log.1.gz": string(gzipped(t, []byte(noSourceVIP))),
		"logs.tar": string(tarred(t, "../../up.log", noSourceVIP, "manifest.json", "{}")), "logs.zip": string(zipped(t, "b/c.txt", noSourceVIP)),
		"empty.log": "", "trace.etl": "\x00\x01\x02",
	})
	got, err := Run(t.Context(), []string{root, root}, Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(got.Findings).To(HaveLen(1))
	g.Expect(got.Findings[0].Count).To(Equal(4))
	g.Expect(got.Notes).To(HaveLen(1))
	g.Expect(got.Notes[0]).To(ContainSubstring("trace.etl"))
}

func TestBadInputIsNamed(t *testing.T) {
	g := NewWithT(t)
	var huge bytes.Buffer
	g.Expect(tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "big.log", Size: MaxUnpacked + 1})).To(Succeed())
	var hugeZip bytes.Buffer
	w := zip.NewWriter(&hugeZip)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "big.log", UncompressedSize64: MaxUnpacked + 1})
	g.Expect(errors.Join(err, w.Close())).To(Succeed())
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
		g.Expect(err).To(HaveOccurred(), input)
		g.Expect(err.Error()).To(ContainSubstring(want), input)
		g.Expect(err.Error()).To(HavePrefix("reading standard input: "), input)
		g.Expect(got.Findings).To(BeNil(), input)
	}
}

func TestEveryTruncationOfABundleIsRefused(t *testing.T) {
	g := NewWithT(t)
	_, archive := failedRun(t)
	for size := 2; size < len(archive); size += 1 + (len(archive)-size)/20 {
		got, err := Run(t.Context(), []string{Stdin}, Options{Stdin: bytes.NewReader(archive[:size])})
		g.Expect(err).To(MatchError(errTruncated), "%+v", size)
		g.Expect(got.Findings).To(BeNil(), "%+v", size)
	}
}

func TestOneBadFileLosesNoOther(t *testing.T) {
	g := NewWithT(t)
	got, err := Run(t.Context(), []string{"testdata/absent.log", "testdata/describe-pod.txt"}, Options{})
	g.Expect(err).To(MatchError(os.ErrNotExist))
	g.Expect(ids(got.Findings)).To(Equal("calico-strict-affinity"))
}
