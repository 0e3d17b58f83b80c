package lab

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

// The shape's file is written first and removed last, so that a lab's folder can be told from a user's after any crash.
func makeFolder(dir layout.Dir, shape layout.Shape) error {
	if err := os.Mkdir(dir.Path(), 0o700); err != nil {
		return err
	}
	return errors.Join(dir.SaveShape(shape), infra.TrackUse(dir.Path()), os.Mkdir(dir.Path("logs"), 0o755), os.Mkdir(dir.Path("run"), 0o755))
}

func removeFolder(dir layout.Dir) error {
	// The last removal reports a folder that cannot be read.
	entries, _ := os.ReadDir(dir.Path())
	for _, entry := range entries {
		if entry.Name() == layout.ShapeFile {
			continue
		}
		if err := os.RemoveAll(dir.Path(entry.Name())); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir.Path())
}

func refuseForeignFolder(dir layout.Dir) error {
	info, err := os.Lstat(dir.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && info.IsDir() {
		entries, readErr := os.ReadDir(dir.Path())
		shape, _ := dir.Shape()
		_, noProgram := os.Stat(dir.Self())
		if readErr == nil && len(entries) == 0 || shape != (layout.Shape{}) || noProgram == nil {
			return nil
		}
	}
	return exit.Usage(fmt.Errorf("%s is not a lab's folder, so it is left alone: move it, or choose another place with %s", dir.Path(), DirVariable))
}
