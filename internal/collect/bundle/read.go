package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
)

// The limits of what is read, unpacked.
const (
	MaxManifest = 64 << 10
	MaxSnapshot = 256 << 20
)

// ErrNotABundle is the error for a manifest that some other program wrote.
var ErrNotABundle = errors.New("it is not a bundle of hybrid-e2e")

// ParseManifest reads a ManifestFile, and refuses a bundle that is too new.
func ParseManifest(data []byte) (Manifest, error) {
	var manifest Manifest
	if json.Unmarshal(data, &manifest) != nil || manifest.Kind != kind {
		return manifest, ErrNotABundle
	}
	if manifest.SchemaVersion != schemaVersion {
		return manifest, fmt.Errorf("the bundle has format %d, from hybrid-e2e %s, and this program reads format %d; use that version or a later one",
			manifest.SchemaVersion, manifest.WrittenBy, schemaVersion)
	}
	return manifest, nil
}

// ParseSnapshot reads a SnapshotFile.
func ParseSnapshot(r io.Reader) (*diagnose.Snapshot, error) {
	data, err := textfile.ReadAll(r, MaxSnapshot)
	snapshot := &diagnose.Snapshot{}
	if err == nil {
		err = inputlimit.CheckJSON(data, inputlimit.MaxObjects)
	}
	if err == nil {
		err = json.Unmarshal(data, snapshot)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the bundle's %s: %w", SnapshotFile, err)
	}
	if snapshot.Run != nil {
		migratePaths(snapshot.Run)
	}
	return snapshot, nil
}
