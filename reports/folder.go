package reports

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/hybrid-e2e/hybrid-e2e/internal/atomicfile"
	"github.com/hybrid-e2e/hybrid-e2e/internal/version"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/page"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const maxNamesTried = 99

// ErrUnfinished is what a folder shows until its run ends.
var ErrUnfinished = errors.New("the run has not ended: it is still running, or it was killed")

// Folder is where the files of one run go. Its JUnit file is red from OpenFolder on, and only Finish(nil) makes it green.
type Folder struct {
	dir     string
	junit   fileKind
	owner   owner
	lock    *flock.Flock
	started time.Time
	// number is that of this run's report.json. Its bundle takes no lower one, which would be beside another's report.
	number int
	// report is what Write was given, after the guard.
	report *result.Report
}

// Files are the paths of a run's reports.
type Files struct{ JUnit, JSON, HTML, Markdown string }

// DefaultDir returns dir, else $ARTIFACTS, else _artifacts.
func DefaultDir(dir string) string { return cmp.Or(dir, os.Getenv("ARTIFACTS"), "_artifacts") }

// MakeDir makes a folder, and proves that it can be written to.
func MakeDir(dir string) error {
	err := proveWritable(dir)
	if err == nil {
		return nil
	}
	if onFile, ok := errors.AsType[*fs.PathError](err); ok {
		err = onFile.Err
	}
	return fmt.Errorf("cannot write to the report folder %s: %w; choose another with --report-dir", dir, err)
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

// OpenFolder begins a run in DefaultDir(dir): red reports take the place of an earlier run's, and stand if this one
// is killed. The prefix goes into the JUnit file's name. The caller must call Finish.
func OpenFolder(dir, prefix string) (*Folder, error) {
	dir = DefaultDir(dir)
	if strings.ContainsFunc(prefix, func(r rune) bool { return r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) }) || len(prefix) > 200 {
		return nil, fmt.Errorf("the report prefix %q cannot be part of a file's name", prefix)
	}
	if err := MakeDir(dir); err != nil {
		return nil, err
	}
	started := time.Now()
	id := started.UTC().Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:6])
	f := &Folder{dir: dir, junit: junitFile(prefix), owner: owner{id, escapePrefix(prefix)}, lock: newLock(dir, id), started: started}
	err := withFolderLock(dir, func() error {
		if err := errors.Join(f.lock.Lock(), f.clearEarlierRuns()); err != nil {
			return err
		}
		placeholder := f.placeholder(ErrUnfinished)
		// An earlier verdict may stand there too. PublishToCI warns of a file that cannot be updated.
		_ = updateProwMetadata(placeholder)
		_, err := f.writeReports(placeholder, ErrUnfinished)
		return err
	})
	if err != nil {
		release(f.lock)
		return nil, err
	}
	return f, nil
}

// RecordRefusal is for a run that ends before it could open its folder. A folder that does not exist is not made,
// since it shows no earlier result.
func RecordRefusal(dir, prefix string, cause error) error {
	if !Exists(dir) {
		return nil
	}
	folder, err := OpenFolder(dir, prefix)
	if err != nil {
		return err
	}
	return folder.Finish(cause)
}

// Exists tells whether DefaultDir(dir) is a folder already.
func Exists(dir string) bool {
	info, err := os.Stat(DefaultDir(dir))
	return err == nil && info.IsDir()
}

// Write writes the JUnit, JSON, HTML and Markdown reports. After an error, Files has those that it could write.
func (f *Folder) Write(report *result.Report) (files Files, err error) {
	f.report = f.stamped(report)
	err = withFolderLock(f.dir, func() (err error) {
		files, err = f.writeReports(f.report, ErrUnfinished)
		return err
	})
	return files, err
}

// WriteBundle writes bundle.tar.gz for its owner alone, and returns its path. The stamp must be the comment of the
// gzip header.
func (f *Folder) WriteBundle(write func(w io.Writer, stamp string) error) (path string, err error) {
	err = withFolderLock(f.dir, func() error {
		number, err := f.numberFor(bundleFile, f.number)
		if err != nil {
			return err
		}
		path = f.path(bundleFile, number)
		return atomicfile.WritePrivate(path, func(w io.Writer) error { return write(w, f.owner.stamp()) })
	})
	return path, err
}

// Finish ends the run, and settles its JUnit file: red if there is an outcome, which is the error that gives the run
// its exit status. If the run wrote no report, every file gives the outcome as the reason.
func (f *Folder) Finish(outcome error) error {
	defer release(f.lock)
	return withFolderLock(f.dir, func() (err error) {
		if f.report == nil {
			_, err = f.writeReports(f.placeholder(cmp.Or(outcome, ErrUnfinished)), outcome)
		} else {
			_, err = f.write(f.junit, func(w io.Writer) error { return writeJUnit(w, f.report, outcome) })
		}
		return err
	})
}

// placeholder has no run id.
func (f *Folder) placeholder(cause error) *result.Report {
	return f.stamped(&result.Report{
		Verdict: result.VerdictError,
		Run:     result.Run{HarnessVersion: version.String(), Started: f.started},
		Specs: []result.Spec{{
			Name: completesCase, Stage: result.StageSetup, State: result.Failed, HarnessError: true, Message: cause.Error(),
		}},
	})
}

func (f *Folder) stamped(report *result.Report) *result.Report {
	report = guard.Report(report)
	report.Stamp = f.owner.stamp()
	return report
}

func (f *Folder) writeReports(report *result.Report, outcome error) (Files, error) {
	junit, junitErr := f.write(f.junit, func(w io.Writer) error { return writeJUnit(w, report, outcome) })
	json, jsonErr := f.write(jsonFile, func(w io.Writer) error { return WriteJSON(w, report) })
	html, htmlErr := f.write(htmlFile, func(w io.Writer) error { return page.Write(w, report) })
	markdown, markdownErr := f.write(markdownFile, func(w io.Writer) error { return writeMarkdownFile(w, report) })
	return Files{junit, json, html, markdown}, errors.Join(junitErr, jsonErr, htmlErr, markdownErr)
}

func (f *Folder) write(kind fileKind, write func(io.Writer) error) (string, error) {
	number, err := f.numberFor(kind, 1)
	if err != nil {
		return "", err
	}
	if kind == jsonFile {
		f.number = number
	}
	if err := atomicfile.Write(f.path(kind, number), write); err != nil {
		return "", err
	}
	return f.path(kind, number), nil
}

func (f *Folder) path(kind fileKind, number int) string {
	return filepath.Join(f.dir, kind.name(number))
}

// numberFor returns the number of this run's file, or else the first from lowest that is free.
func (f *Folder) numberFor(kind fileKind, lowest int) (int, error) {
	free := 0
	for number := lowest; number <= maxNamesTried; number++ {
		path := f.path(kind, number)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			free = cmp.Or(free, number)
		} else if o, _ := kind.ownerOf(path); o == f.owner {
			return number, nil
		}
	}
	if free == 0 {
		return 0, fmt.Errorf("every name for %s in %s is taken: choose another folder with --report-dir", kind.name(1), f.dir)
	}
	return free, nil
}

// clearEarlierRuns frees the names that runs which have ended still hold. Reports with this run's prefix are removed.
// Bundles, and reports with another prefix, are renamed.
func (f *Folder) clearEarlierRuns() error {
	var errs []error
	for _, kind := range []fileKind{f.junit, jsonFile, htmlFile, markdownFile, bundleFile} {
		for number := 1; number <= maxNamesTried; number++ {
			errs = append(errs, f.clearName(kind, f.path(kind, number)))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("clearing an earlier run from the report folder: %w; choose another with --report-dir", err)
	}
	return nil
}

func (f *Folder) clearName(kind fileKind, path string) error {
	earlier, ours := kind.ownerOf(path)
	if !ours {
		return nil
	}
	earlier.id = cmp.Or(earlier.id, "before-"+f.owner.id)
	if running, err := isRunning(f.dir, earlier); running {
		return err
	}
	if kind == f.junit || (kind != bundleFile && earlier.prefix == f.owner.prefix) {
		return os.Remove(path)
	}
	return os.Rename(path, filepath.Join(f.dir, kind.keptName(earlier)))
}
