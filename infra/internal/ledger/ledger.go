// Package ledger records what a provider makes before it is made, so that work can be resumed or undone after a crash.
package ledger

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

const (
	formatVersion = 2
	recordFile    = "ledger.json"
)

// ErrBusy means that another process has the ledger open.
var ErrBusy = errors.New("another hybrid-e2e is working on the cluster")

// Resource names one thing that must be removed in the end. Kind is a noun for people, such as "virtual machine".
type Resource struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

func (r Resource) String() string { return r.Kind + " " + r.Name }

type record struct {
	Version   int        `json:"version"`
	ID        string     `json:"id"`
	Resources []Resource `json:"resources"`
	Done      []string   `json:"done"`
}

// Ledger is the record of one cluster, in a folder that also holds the cluster's private files. Goroutines may share it.
type Ledger struct {
	dir    string
	lock   *flock.Flock
	mutex  sync.Mutex
	record record
}

// At returns the ledger kept in dir. It is empty until Read or Open.
func At(dir string) *Ledger {
	return &Ledger{
		dir: dir,
		// The lock lies beside the folder, because Windows cannot remove a folder with an open file in it.
		lock:   flock.New(dir + ".lock"),
		record: newRecord(),
	}
}

// Preview is At, for a plan. Unless Read finds a record, its id is a placeholder.
func Preview(dir string) *Ledger {
	l := At(dir)
	l.record.ID = strings.Repeat("x", len(l.record.ID))
	return l
}

func newRecord() record { return record{Version: formatVersion, ID: strings.ToLower(rand.Text()[:12])} }

// Read loads the record, if there is one, and changes nothing on disk.
func (l *Ledger) Read() error {
	text, err := os.ReadFile(l.Path(recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the record of the cluster: %w", err)
	}
	var stored record
	if err := json.Unmarshal(text, &stored); err != nil {
		return fmt.Errorf("%s is damaged: %w; remove what it lists by hand, then the file", l.Path(recordFile), err)
	}
	if stored.Version == 1 {
		stored = fromFormat1(stored)
	}
	if stored.Version != formatVersion {
		return fmt.Errorf("%s has format %d, and this release reads format %d: use the release that wrote it", l.Path(recordFile), stored.Version, formatVersion)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.record = stored
	return nil
}

// Open makes the folder, keeps other processes out of it until Close, and loads the record.
func (l *Ledger) Open() error {
	if err := os.MkdirAll(filepath.Dir(l.dir), 0o700); err != nil {
		return fmt.Errorf("making the state folder: %w", err)
	}
	locked, err := l.lock.TryLock()
	if err != nil {
		return fmt.Errorf("locking %s: %w", l.dir, err)
	}
	if !locked {
		return fmt.Errorf("%w in %s: wait for it to end", ErrBusy, l.dir)
	}
	if err := errors.Join(os.MkdirAll(l.dir, 0o700), l.Read()); err != nil {
		return errors.Join(err, l.Close())
	}
	return nil
}

// Close lets other processes open the ledger.
func (l *Ledger) Close() error { return l.lock.Unlock() }

// ID is random and lasts as long as the record. Resources carry it, to be told from others of the same name.
func (l *Ledger) ID() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.record.ID
}

// Resources lists what may exist, oldest first.
func (l *Ledger) Resources() []Resource {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.record.Resources)
}

// Has tells whether the resource is recorded.
func (l *Ledger) Has(resource Resource) bool { return slices.Contains(l.Resources(), resource) }

// Record notes resources that are about to be made. It returns once the note is on disk.
func (l *Ledger) Record(resources ...Resource) error {
	return l.update(func(r *record) {
		for _, resource := range resources {
			if !slices.Contains(r.Resources, resource) {
				r.Resources = append(r.Resources, resource)
			}
		}
	})
}

func (l *Ledger) update(change func(*record)) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	next := l.record
	next.Resources, next.Done = slices.Clone(next.Resources), slices.Clone(next.Done)
	change(&next)
	text, err := json.MarshalIndent(next, "", "  ")
	if err != nil {
		return fmt.Errorf("encoding the record of the cluster: %w", err)
	}
	if err := l.WriteFile(recordFile, text); err != nil {
		return err
	}
	l.record = next
	return nil
}
