package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const maxReportBytes = 256 << 20

// Read opens a report.json, or the one in a folder, written by this release or an earlier one.
func Read(path string) (*result.Report, error) {
	report, err := ReadRaw(path)
	if err != nil {
		return nil, err
	}
	return guard.Report(report), nil
}

// ReadRaw is Read without redaction, for a caller that prints little of many reports, and guards that itself.
func ReadRaw(path string) (*result.Report, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, jsonFile.name(1))
	}
	if path == "-" || strings.HasSuffix(path, ".tar.gz") || strings.HasSuffix(path, ".tgz") {
		return nil, fmt.Errorf("%s is not a report: give a run's report.json, or the folder that holds it", path)
	}
	text, err := textfile.Read(path, maxReportBytes)
	if err != nil {
		return nil, err
	}
	report, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return report, nil
}

func parse(text []byte) (*result.Report, error) {
	if err := inputlimit.CheckJSON(text, inputlimit.MaxPaths); err != nil {
		return nil, err
	}
	report := &result.Report{}
	err := decode(text, report)
	switch {
	case report.SchemaVersion > result.SchemaVersion:
		// This outranks an error, since a newer schema may not fit our types. The decoder goes on past such a field.
		return nil, fmt.Errorf("it has the newer schema version %d, and this release reads up to %d: upgrade hybrid-e2e", report.SchemaVersion, result.SchemaVersion)
	case err != nil:
		return nil, err
	case report.SchemaVersion < 1:
		return nil, errors.New("it has no schemaVersion, so it is not a report.json of hybrid-e2e")
	}
	return report, validate(report)
}

func decode(text []byte, into *result.Report) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))
		return fmt.Errorf("it is not valid JSON at line %d: %w", line, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("it is not a report.json of hybrid-e2e: found an unexpected %s at %q", wrong.Value, "."+wrong.Field)
	}
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it is truncated: the JSON ends too early; fetch the file again")
	case err == nil && len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0:
		return errors.New("more text follows the report's JSON")
	}
	return err
}

func validate(report *result.Report) error {
	if _, known := verdictColours[report.Verdict]; !known {
		return fmt.Errorf("its verdict is %q, so it is not the report of a run", report.Verdict)
	}
	seen := map[string]bool{}
	for i, spec := range report.Specs {
		switch {
		case spec.Name == "":
			return fmt.Errorf("spec %d has no name", i+1)
		case seen[spec.Name]:
			return fmt.Errorf("it holds the spec %q twice", spec.Name)
		case !slices.Contains([]result.State{result.Passed, result.Failed, result.Skipped, result.Blocked}, spec.State):
			return fmt.Errorf("the spec %q has the unknown state %q", spec.Name, spec.State)
		}
		seen[spec.Name] = true
	}
	return nil
}
