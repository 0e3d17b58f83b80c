package qualify

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/internal/atomicfile"
	"github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
	"github.com/hybrid-e2e/hybrid-e2e/internal/version"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	recordFile = "qualification.json"
	tableFile  = "qualification.md"
	lockFile   = ".qualification.lock"

	schemaVersion = 1
	generator     = "hybrid-e2e"
	maxFileBytes  = 64 << 20
)

// Qualification is the outcome of every cell. Its JSON form is qualification.json, which is also what is resumed.
type Qualification struct {
	SchemaVersion int    `json:"schemaVersion"`
	Generator     string `json:"generator"`
	// Qualified is true if every cell is.
	Qualified     bool     `json:"qualified"`
	Notice        string   `json:"notice,omitempty"`
	Provider      string   `json:"provider"`
	NotApplicable []string `json:"notApplicable,omitempty"`
	// CannotHave is what the provider's clusters can never have.
	CannotHave  []string `json:"cannotHave,omitempty"`
	ClusterName string   `json:"clusterName"`
	// ClusterLeft is true from before a cluster is made until it has been removed.
	ClusterLeft bool   `json:"clusterLeft"`
	Cells       []*Row `json:"cells"`
}

// Row is a cell and its outcome.
type Row struct {
	Cell
	// Inputs is a digest of all that bears on the result.
	Inputs string `json:"inputs"`
	// Report is the path of the cell's report.json from the qualification's folder.
	Report string `json:"report,omitempty"`
	// Verdict is empty for a cell that has not run.
	Verdict   result.Verdict `json:"verdict,omitempty"`
	Qualified bool           `json:"qualified"`
	// Reasons says why the cell is not qualified.
	Reasons []string `json:"reasons"`
	// Warnings names the mixes of versions that their makers do not support.
	Warnings []string `json:"warnings,omitempty"`
	// Comparison is with the cell named ComparedWith, which has the version before this one.
	ComparedWith string              `json:"comparedWith,omitempty"`
	Comparison   *compare.Comparison `json:"comparison,omitempty"`

	report   *result.Report
	badInput bool
}

// resume gives each cell the report of an earlier attempt, if that tested the same thing to the end.
func resume(options Options) (*Qualification, error) {
	earlier, err := readRecord(options.Dir)
	if err != nil {
		return nil, err
	}
	if earlier.ClusterLeft && (earlier.Provider != options.Provider || earlier.ClusterName != options.ClusterName) {
		return nil, fmt.Errorf("an earlier attempt left the cluster %[1]s: run that command again, or else 'hybrid-e2e down --provider %[2]s --name %[1]s' and delete %[3]s",
			earlier.ClusterName, earlier.Provider, filepath.Join(options.Dir, recordFile))
	}
	q := &Qualification{
		SchemaVersion: schemaVersion, Generator: generator, Provider: options.Provider, NotApplicable: options.NotApplicable,
		CannotHave: options.Cannot, ClusterName: options.ClusterName, ClusterLeft: earlier.ClusterLeft,
	}
	for _, cell := range options.Cells {
		row := &Row{Cell: cell, Warnings: options.Warnings(cell)}
		if row.Inputs, err = digestOf(options, cell); err != nil {
			return nil, err
		}
		at := slices.IndexFunc(earlier.Cells, func(old *Row) bool { return old != nil && old.Inputs == row.Inputs && old.Verdict != "" })
		if at >= 0 && !options.Fresh {
			path := earlier.Cells[at].Report
			if report, err := reports.Read(filepath.Join(options.Dir, path)); err == nil && ranToTheEnd(report) {
				row.Report, row.report = path, report
			}
		}
		q.Cells = append(q.Cells, row)
	}
	return q, nil
}

func ranToTheEnd(report *result.Report) bool {
	return report != nil && report.Verdict != result.VerdictError && !report.Interrupted
}

// readRecord refuses a folder in which saving would overwrite what is not ours.
func readRecord(dir string) (*Qualification, error) {
	const advice = "move it, or choose another folder with --report-dir"
	table := filepath.Join(dir, tableFile)
	if _, err := os.Lstat(table); err == nil && !reports.HasSignature(table, "## "+generator) {
		return nil, fmt.Errorf("%s was not written by hybrid-e2e: %s", table, advice)
	}
	record, path := &Qualification{}, filepath.Join(dir, recordFile)
	text, err := textfile.Read(path, maxFileBytes)
	if err == nil {
		err = inputlimit.CheckJSON(text, inputlimit.MaxPaths)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return record, nil
	case errors.Is(err, inputlimit.ErrExceeded):
		return nil, fmt.Errorf("reading %s: %w", path, err)
	case err != nil:
		return nil, err
	case json.Unmarshal(text, record) != nil || record.Generator != generator || record.SchemaVersion > schemaVersion:
		return nil, fmt.Errorf("%s is damaged, or was written by another tool or a newer release: %s", path, advice)
	}
	return record, nil
}

func digestOf(options Options, cell Cell) (string, error) {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q", []string{version.String(), options.Provider, options.Settings, cell.Name(), cell.Registry})
	for _, path := range cell.Manifests {
		manifest, err := textfile.Read(path, maxFileBytes)
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("the manifest %s of %s does not exist", path, cell.Version)
		}
		if err != nil {
			return "", err
		}
		fmt.Fprintf(digest, "%x", sha256.Sum256(manifest))
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), nil
}

func (s *session) save() error {
	s.outcome.judge()
	return errors.Join(
		atomicfile.Write(filepath.Join(s.Dir, recordFile), s.outcome.WriteJSON),
		atomicfile.Write(filepath.Join(s.Dir, tableFile), s.outcome.WriteMarkdown),
	)
}
