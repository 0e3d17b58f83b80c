package reports

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
)

// Runs that share a folder use two kinds of lock. Each holds one of its own for as long as it lives, and takes the
// folder's while it chooses names and writes. The system frees both after kill -9.
const folderLock = "folder"

func newLock(dir, name string) *flock.Flock {
	return flock.New(filepath.Join(dir, "."+guard.Generator+"-"+name+".lock"), flock.SetPermissions(0o644))
}

// release leaves no file behind, except on Windows, which does not remove a file that is open.
func release(lock *flock.Flock) {
	_ = os.Remove(lock.Path())
	_ = lock.Close()
}

func withFolderLock(dir string, action func() error) error {
	for {
		lock := newLock(dir, folderLock)
		if err := lock.Lock(); err != nil {
			return fmt.Errorf("locking the report folder %s: %w", dir, err)
		}
		held, heldErr := lock.Stat()
		named, namedErr := os.Stat(lock.Path())
		if heldErr == nil && namedErr == nil && os.SameFile(held, named) {
			defer release(lock)
			return action()
		}
		_ = lock.Close()
		// The run that held the lock has removed its file meanwhile, so that lock no longer keeps anyone out.
		if err := errors.Join(heldErr, namedErr); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("locking the report folder %s: %w", dir, err)
		}
	}
}

// isRunning needs the folder's lock. It removes the lock file of a run that was killed.
func isRunning(dir string, o owner) (bool, error) {
	lock := newLock(dir, o.id)
	free, err := lock.TryLock()
	if free {
		release(lock)
	}
	return !free, err
}
