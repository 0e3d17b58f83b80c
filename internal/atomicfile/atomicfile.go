// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces path with what write produces. After an error, such as a full disk, path is as it was.
func Write(path string, write func(io.Writer) error) error { return replace(path, 0o644, write) }

// WritePrivate is Write for a file that only its owner may read.
func WritePrivate(path string, write func(io.Writer) error) error { return replace(path, 0o600, write) }

// Content writes data that is already at hand.
func Content(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	// The name matches no pattern by which CI systems collect results.
	temporary := filepath.Join(filepath.Dir(path), ".hybrid-e2e-"+rand.Text()+".tmp")
	err := fill(temporary, mode, write)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temporary)
	if onFile, ok := errors.AsType[*fs.PathError](err); ok && onFile.Path == temporary {
		err = onFile.Err
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

func fill(path string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
