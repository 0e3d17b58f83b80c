// Package reports writes the result of a run: for a terminal, as JUnit, JSON, HTML and Markdown, and for CI systems.
// It is not public API; the formats that it writes are.
package reports

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const jsonIndent = "  "

// WriteJSON prints a value the way that all our JSON is printed.
func WriteJSON[T any](w io.Writer, value T) error { return newEncoder(w, "").Encode(value) }

func newEncoder(w io.Writer, prefix string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetIndent(prefix, jsonIndent)
	// Fixes hold shell operators, and are copied from this text too.
	encoder.SetEscapeHTML(false)
	return encoder
}

// writeReportJSON prints what WriteJSON would, a spec at a time: an encoder holds all its output in memory, twice.
func writeReportJSON(w io.Writer, report *result.Report) error {
	const opening, specLine = "\n" + jsonIndent + `"specs": [`, "\n" + jsonIndent + jsonIndent
	frame := *report
	frame.Specs = []result.Spec{}
	var framed, piece bytes.Buffer
	if err := WriteJSON(&framed, frame); err != nil {
		return err
	}
	before, after, _ := bytes.Cut(framed.Bytes(), []byte(opening))
	piece.WriteString(string(before) + opening)
	encoder := newEncoder(&piece, specLine[1:])
	for i, spec := range report.Specs {
		piece.WriteString(specLine)
		if err := encoder.Encode(spec); err != nil {
			return err
		}
		if i < len(report.Specs)-1 {
			piece.Bytes()[piece.Len()-1] = ','
		} else {
			piece.WriteString(jsonIndent)
		}
		if _, err := piece.WriteTo(w); err != nil {
			return err
		}
	}
	piece.Write(after)
	_, err := piece.WriteTo(w)
	return err
}
