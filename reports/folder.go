package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/atomicfile"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/page"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const maxNamesTried = 99

// Folder is where the files of one run go. It replaces our own earlier files, and never another tool's.
type Folder struct {
	dir, prefix string
	hasBundle   bool
}

// DefaultDir returns dir, else $ARTIFACTS, else _artifacts.
func DefaultDir(dir string) string { return cmp.Or(dir, os.Getenv("ARTIFACTS"), "_artifacts") }

// OpenFolder makes DefaultDir(dir) and proves that it can be written to. The prefix goes into the JUnit file's name.
func OpenFolder(dir, prefix string) (*Folder, error) {
	dir = DefaultDir(dir)
	if strings.ContainsFunc(prefix, func(r rune) bool { return r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) }) || len(prefix) > 200 {
		return nil, fmt.Errorf("the report prefix %q cannot be part of a file's name", prefix)
	}
	if err := proveWritable(dir); err != nil {
		if onFile, ok := errors.AsType[*fs.PathError](err); ok {
			err = onFile.Err
		}
		return nil, fmt.Errorf("cannot write to the report folder %s: %w; choose another with --report-dir", dir, err)
	}
	return &Folder{dir: dir, prefix: prefix}, nil
}

func proveWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".hybrid-e2e-*.tmp")
	if err != nil {
		return err
	}
	// An empty file would fit on a full disk.
	_, err = file.Write(make([]byte, 4096))
	return cmp.Or(err, file.Close(), os.Remove(file.Name()))
}

// Write writes the JUnit, JSON and HTML reports, and returns the paths of those that it could write.
// It removes the bundle of an earlier run, which would be taken for this one's.
func (f *Folder) Write(report *result.Report) (paths []string, err error) {
	report = guard.Report(report)
	var problems []error
	if !f.hasBundle {
		problems = append(problems, f.removeBundle())
	}
	for _, file := range []struct {
		kind  fileKind
		write func(io.Writer, *result.Report) error
	}{
		{junitFile(f.prefix), writeJUnit},
		{jsonFile, writeReportJSON},
		{htmlFile, page.Write},
	} {
		path, err := f.write(file.kind, func(w io.Writer) error { return file.write(w, report) })
		if err == nil {
			paths = append(paths, path)
		}
		problems = append(problems, err)
	}
	return paths, errors.Join(problems...)
}

// WriteBundle writes bundle.tar.gz and returns its path.
func (f *Folder) WriteBundle(write func(io.Writer) error) (string, error) {
	path, err := f.write(bundleFile, write)
	f.hasBundle = f.hasBundle || err == nil
	return path, err
}

func (f *Folder) write(kind fileKind, write func(io.Writer) error) (string, error) {
	path, err := f.pathFor(kind)
	if err != nil {
		return "", err
	}
	if err := atomicfile.Write(path, write); err != nil {
		return "", err
	}
	return path, nil
}

func (f *Folder) removeBundle() error {
	path, err := f.pathFor(bundleFile)
	if err != nil {
		return err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("removing the bundle of an earlier run: %w", err)
	}
	return nil
}

// pathFor returns the first name that is free or holds a file of ours.
func (f *Folder) pathFor(kind fileKind) (string, error) {
	for attempt := 1; attempt <= maxNamesTried; attempt++ {
		path := filepath.Join(f.dir, kind.name(attempt))
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return path, nil
		case err != nil:
			return "", err
		case info.Mode().IsRegular() && kind.isOurs(path):
			return path, nil
		}
	}
	return "", fmt.Errorf("other tools hold every name for %s in %s: choose another folder with --report-dir", kind.name(1), f.dir)
}
