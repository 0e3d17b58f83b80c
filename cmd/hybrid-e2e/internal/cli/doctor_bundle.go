package cli

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/bundle"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
)

// checkBundlePath lets a bundle replace an earlier bundle, and nothing else. Unlike a run's bundle, doctor's has no
// stamp in its first bytes, so its manifest tells.
func checkBundlePath(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("--bundle %s: its folder does not exist", path)
		}
		return nil
	case err != nil:
		return fmt.Errorf("--bundle: %w", err)
	case !info.Mode().IsRegular():
		return fmt.Errorf("--bundle %s is not a file; give a name such as bundle.tar.gz", path)
	case info.Size() == 0:
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("--bundle: %w", err)
	}
	defer file.Close()
	if !startsAsBundle(file) {
		return fmt.Errorf("--bundle %s exists and is not a bundle that may be replaced; choose another name", path)
	}
	return nil
}

func startsAsBundle(r io.Reader) bool {
	unpacked, err := gzip.NewReader(r)
	if err != nil {
		return false
	}
	archive := tar.NewReader(unpacked)
	if _, err := archive.Next(); err != nil {
		return false
	}
	manifest, err := io.ReadAll(io.LimitReader(archive, bundle.MaxManifest))
	if err == nil {
		_, err = bundle.ParseManifest(manifest)
	}
	return err == nil
}

// describeOwners says whose data a bundle holds, since an application's events may quote anything.
func describeOwners(snapshot *diagnose.Snapshot) string {
	namespaces := sets.New[string]()
	for i := range snapshot.Pods {
		namespaces.Insert(snapshot.Pods[i].Namespace)
	}
	for i := range snapshot.Services {
		namespaces.Insert(snapshot.Services[i].Namespace)
	}
	for i := range snapshot.Events {
		namespaces.Insert(snapshot.Events[i].Namespace)
	}
	const shown = 20
	names := sets.List(namespaces.Delete(""))
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return "It holds objects and warning events of these namespaces, so read it before you share it: " + strings.Join(names, ", ")
}
