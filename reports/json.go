// Package reports writes the result of a run: for a terminal, as JUnit, JSON, HTML and Markdown, and for CI systems.
// It is not public API; the formats that it writes are.
package reports

import (
	"encoding/json"
	"io"
)

// WriteJSON prints a value the way that all our JSON is printed.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	// Fixes hold shell operators, and are copied from this text too.
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
