package infra

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// inUseFile lies beside the kubeconfig of a cluster that we made. Each run holds a shared lock on it, which the system
// frees when the run ends in any way.
const inUseFile = "hybrid-e2e-in-use.lock"

// ErrInUse keeps a cluster from being removed under a run.
var ErrInUse = errors.New("a run is using the cluster")

// TrackUse lets runs mark the cluster of that folder as in use.
func TrackUse(dir string) error {
	file, err := os.OpenFile(filepath.Join(dir, inUseFile), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// MarkInUse does nothing in the folder of any other kubeconfig.
func MarkInUse(dir string) (release func()) {
	lock := useLock(dir)
	_ = lock.RLock()
	return func() { _ = lock.Close() }
}

// InUse tells whether a run has marked the cluster of that folder.
func InUse(dir string) bool {
	lock := useLock(dir)
	defer lock.Close()
	free, err := lock.TryLock()
	return !free && err == nil
}

func useLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(dir, inUseFile), flock.SetFlag(os.O_RDONLY))
}
