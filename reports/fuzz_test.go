package reports

import (
	"bytes"
	"io"
	"testing"

	"github.com/GoogleCloudPlatform/testgrid/metadata/junit"
	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/page"
)

// FuzzParse holds that whatever can be read can be written in every format.
func FuzzParse(f *testing.F) {
	f.Add([]byte(contentOf(f, versionOne)))
	f.Fuzz(func(t *testing.T, text []byte) {
		g := NewWithT(t)
		report, err := parse(text)
		if err != nil {
			return
		}
		g.Expect(WriteSummary(io.Discard, report)).To(Succeed())
		g.Expect(writeMarkdown(io.Discard, report)).To(Succeed())
		g.Expect(page.Write(io.Discard, report)).To(Succeed())
		var document bytes.Buffer
		g.Expect(writeJUnit(&document, report, nil)).To(Succeed())
		_, err = junit.Parse(document.Bytes())
		g.Expect(err).To(Succeed())
	})
}
