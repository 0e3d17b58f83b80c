package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hybrid-e2e/hybrid-e2e/internal/atomicfile"
)

// Path returns the path of a file in the ledger's folder, which only its owner can read.
func (l *Ledger) Path(name string) string { return filepath.Join(l.dir, name) }

// WriteFile replaces a private file in the folder. A crash leaves the old content or the new.
func (l *Ledger) WriteFile(name string, content []byte) error {
	if err := atomicfile.WritePrivate(l.Path(name), atomicfile.Content(content)); err != nil {
		return err
	}
	if folder, err := os.Open(l.dir); err == nil {
		// This makes the rename outlast a power cut. Windows refuses it, and does not need it.
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}

// Secret returns the content of a private file in the folder, which generate makes the first time.
// Generate must not use the ledger.
func (l *Ledger) Secret(name string, generate func() ([]byte, error)) ([]byte, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	secret, err := os.ReadFile(l.Path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		return secret, err
	}
	if secret, err = generate(); err != nil {
		return nil, err
	}
	return secret, l.WriteFile(name, secret)
}
