package reports

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestMain(m *testing.M) {
	// These tests may themselves run in a CI job, whose summary they must leave alone.
	for _, name := range []string{"JOB_NAME", "PROW_JOB_ID", jobSummaryVariable, "ARTIFACTS"} {
		_ = os.Unsetenv(name)
	}
	os.Exit(m.Run())
}

func contentOf(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	NewWithT(t).Expect(err).To(Succeed())
	return string(content)
}

// written is the paths of one report's files.
type written struct{ junit, json, html, markdown string }

func writeTo(t testing.TB, dir string, report *result.Report) written {
	t.Helper()
	g := NewWithT(t)
	folder, err := OpenFolder(dir, "")
	g.Expect(err).To(Succeed())
	files, err := folder.Write(report)
	g.Expect(err).To(Succeed())
	g.Expect(folder.Finish(nil)).To(Succeed())
	return written{files.JUnit, files.JSON, files.HTML, files.Markdown}
}

func summaryOf(t *testing.T, report *result.Report) string {
	t.Helper()
	var out strings.Builder
	NewWithT(t).Expect(WriteSummary(&out, report)).To(Succeed())
	return out.String()
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		NewWithT(t).Expect(found).To(BeTrue(), "%q is missing or out of order in:\n%s", part, text)
	}
}
