package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/atomicfile"
	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	jobSummaryVariable = "GITHUB_STEP_SUMMARY"
	metadataPrefix     = guard.Generator + "-"
	maxMetadataBytes   = 16 << 20
)

// PublishToCI hands the result to the CI system that runs us, if there is one: it adds keys to Prow's metadata.json,
// and a section to GitHub's job summary. Its error is worth a warning, and no change of verdict.
func PublishToCI(report *result.Report) error {
	report = guard.Report(report)
	return errors.Join(updateProwMetadata(report), AddToJobSummary(func(w io.Writer) error { return writeMarkdown(w, report) }))
}

func updateProwMetadata(report *result.Report) error {
	artifacts := os.Getenv("ARTIFACTS")
	if artifacts == "" || os.Getenv("JOB_NAME")+os.Getenv("PROW_JOB_ID") == "" {
		return nil
	}
	return mergeMetadata(filepath.Join(artifacts, "metadata.json"), report)
}

// AddToJobSummary appends Markdown to GitHub's job summary. Elsewhere it does nothing.
func AddToJobSummary(write func(io.Writer) error) error {
	path := os.Getenv(jobSummaryVariable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		err = errors.Join(write(file), file.Close())
	}
	if err != nil {
		return fmt.Errorf("adding to the job summary: %w", err)
	}
	return nil
}

// mergeMetadata keeps every key of the job's own. Ours are flat strings, which TestGrid can show as column headers.
func mergeMetadata(path string, report *result.Report) error {
	existing, err := textfile.Read(path, maxMetadataBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	metadata := map[string]json.RawMessage{}
	if len(bytes.TrimSpace(existing)) > 0 && (json.Unmarshal(existing, &metadata) != nil || metadata == nil) {
		return fmt.Errorf("%s is not a JSON object, so it is left as it is", path)
	}
	facts := append(layout.Facts(report), layout.Fact{Name: "Verdict", Value: string(report.Verdict)}, layout.Fact{Name: "Notice", Value: report.Notice})
	for _, fact := range facts {
		key := metadataPrefix + strings.ReplaceAll(strings.ToLower(fact.Name), " ", "-")
		if fact.Value == "" {
			delete(metadata, key)
		} else if metadata[key], err = json.Marshal(fact.Value); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return WriteJSON(w, metadata) })
}
