package reports

import (
	"bytes"
	"io"
	"testing"

	"github.com/GoogleCloudPlatform/testgrid/metadata/junit"

	"github.com/hybrid-e2e/hybrid-e2e/internal/require"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/page"
)

// FuzzParse holds that whatever can be read can be written in every format.
func FuzzParse(f *testing.F) {
	f.Add([]byte(contentOf(f, versionOne)))
	f.Fuzz(func(t *testing.T, text []byte) {
		report, err := parse(text)
		if err != nil {
			return
		}
		require.OK(t, WriteSummary(io.Discard, report))
		require.OK(t, writeMarkdown(io.Discard, report))
		require.OK(t, page.Write(io.Discard, report))
		var document bytes.Buffer
		require.OK(t, writeJUnit(&document, report, nil))
		_, err = junit.Parse(document.Bytes())
		require.OK(t, err)
	})
}
