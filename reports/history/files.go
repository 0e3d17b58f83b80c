package history

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
)

const (
	// maxReaders bounds the memory, since the report of a large cluster is large.
	maxReaders = 4
	headBytes  = 1024
)

// files is what was found under the folders.
type files struct {
	reports []string
	// otherJSON counts the JSON files that are no report, by name. A job leaves the same few in every run.
	otherJSON map[string]int
	problems  []string
}

func findFiles(ctx context.Context, roots []string) (*files, error) {
	found := &files{otherJSON: map[string]int{}}
	for _, root := range roots {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			found.reports = append(found.reports, root)
			continue
		}
		// Unlike filepath.WalkDir, this follows a root that is a link.
		err = fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
			if path := filepath.Join(root, name); err != nil {
				found.problems = append(found.problems, fmt.Sprintf("reading %s: %v", path, err))
			} else if strings.EqualFold(filepath.Ext(name), ".json") {
				found.add(path)
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (f *files) add(path string) {
	name := filepath.Base(path)
	switch info, err := os.Stat(path); {
	case err != nil:
		f.problems = append(f.problems, err.Error())
	case !info.Mode().IsRegular():
	case strings.Contains(strings.ToLower(name), "report") || beginsLikeReport(path):
		f.reports = append(f.reports, path)
	default:
		f.otherJSON[name]++
	}
}

// beginsLikeReport finds a report that was saved under another name, such as its date.
func beginsLikeReport(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		// Reading it will say why.
		return true
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(textfile.NewReader(file), headBytes))
	return bytes.Contains(head, []byte(`"schemaVersion"`)) && !bytes.Contains(head, []byte(`"qualified"`))
}

// read keeps only a summary of each report. A file that cannot be read is added to the problems.
func (f *files) read(ctx context.Context) ([]*Run, error) {
	runs, errs := make([]*Run, len(f.reports)), make([]error, len(f.reports))
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for i, path := range f.reports {
		readers.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			report, err := reports.ReadRaw(path)
			switch {
			case err != nil:
				errs[i] = err
			case report.Run.Started.IsZero():
				errs[i] = fmt.Errorf("reading %s: it does not say when its run started", path)
			default:
				runs[i] = summarize(path, report)
			}
			return nil
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	for _, err := range errs {
		if err != nil {
			f.problems = append(f.problems, err.Error())
		}
	}
	return slices.DeleteFunc(runs, func(run *Run) bool { return run == nil }), nil
}

// leftOut has a line for each file that could not be read, and one for the JSON files of other tools.
func (f *files) leftOut() []string {
	var others []string
	for _, name := range slices.Sorted(maps.Keys(f.otherJSON)) {
		if count := f.otherJSON[name]; count > 1 {
			name += fmt.Sprintf(" (%d files)", count)
		}
		others = append(others, name)
	}
	if others == nil {
		return f.problems
	}
	return append(f.problems, "not a report of hybrid-e2e: "+layout.List(others))
}
