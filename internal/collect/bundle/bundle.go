// Package bundle writes a snapshot as a support bundle, and reads it back.
package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/atomicfile"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/version"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// The files that make a bundle. The others in it are for people.
const (
	ManifestFile = "manifest.json"
	SnapshotFile = "snapshot.json"
)

const (
	kind = "hybrid-e2e-bundle"
	// schemaVersion rises only when an older reader would misread a bundle. New fields do not raise it.
	schemaVersion = 1
	folder        = "hybrid-e2e-bundle/"
)

//go:embed README.txt
var readme string

// Manifest says what a bundle is.
type Manifest struct {
	Kind          string `json:"kind"`
	SchemaVersion int    `json:"schemaVersion"`
	// WrittenBy is the version of hybrid-e2e.
	WrittenBy string `json:"writtenBy"`
	// Notice is result.StandInNotice if any node is a stand-in.
	Notice string `json:"notice,omitempty"`
}

// Write writes the snapshot, redacted, as a gzipped tar archive.
func Write(w io.Writer, snapshot *diagnose.Snapshot) error { return WriteStamped(w, snapshot, "") }

// WriteStamped is Write with a comment in the gzip header, by which a report folder knows the run that wrote it.
func WriteStamped(w io.Writer, snapshot *diagnose.Snapshot, stamp string) error {
	if err := write(w, snapshot, stamp); err != nil {
		return fmt.Errorf("writing the bundle: %w", err)
	}
	return nil
}

// WriteFile is Write to a file, which appears whole or not at all, and which only its owner may read.
func WriteFile(path string, snapshot *diagnose.Snapshot) error {
	return atomicfile.WritePrivate(path, func(w io.Writer) error { return write(w, snapshot, "") })
}

type member struct {
	name string
	// pieces spare a large file from being copied as it grows.
	pieces [][]byte
}

func write(w io.Writer, snapshot *diagnose.Snapshot, stamp string) error {
	members, err := membersOf(snapshot)
	if err != nil {
		return err
	}
	compressed := gzip.NewWriter(w)
	compressed.Comment = stamp
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		header := &tar.Header{Name: folder + m.name, Mode: 0o644}
		for _, piece := range m.pieces {
			header.Size += int64(len(piece))
		}
		if !snapshot.Taken.IsZero() {
			header.ModTime = snapshot.Taken.Truncate(time.Second)
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		for _, piece := range m.pieces {
			if _, err := archive.Write(piece); err != nil {
				return err
			}
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return compressed.Close()
}

func membersOf(snapshot *diagnose.Snapshot) ([]member, error) {
	// Collection has redacted already, but nothing leaves the machine on the strength of that.
	snapshot, err := snapshot.Redacted()
	if err != nil {
		return nil, err
	}
	manifest := Manifest{Kind: kind, SchemaVersion: schemaVersion, WrittenBy: version.String()}
	about := readme
	if HasStandIns(snapshot) {
		manifest.Notice = result.StandInNotice
		about = result.StandInNotice + "\n\n" + about
	}
	manifestJSON, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return nil, err
	}
	snapshotJSON, err := encode(*snapshot)
	if err != nil {
		return nil, err
	}
	members := []member{{ManifestFile, [][]byte{manifestJSON, {'\n'}}}, {SnapshotFile, snapshotJSON}, {"README.txt", [][]byte{[]byte(about)}}}
	for i, log := range snapshot.Logs {
		members = append(members, logMember(i, log))
	}
	return members, nil
}

// encode puts the pods last, a page to a piece.
func encode(snapshot diagnose.Snapshot) ([][]byte, error) {
	pods := snapshot.Pods
	snapshot.Pods = nil
	rest, err := json.Marshal(snapshot)
	if err != nil || len(pods) == 0 {
		return [][]byte{rest, {'\n'}}, err
	}
	pieces := [][]byte{rest[:len(rest)-1], []byte(`,"pods":[`)}
	if string(rest) == "{}" {
		pieces[1] = pieces[1][1:]
	}
	for page := range slices.Chunk(pods, 500) {
		list, err := json.Marshal(page)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, list[1:len(list)-1], []byte{','})
	}
	pieces[len(pieces)-1] = []byte("]}\n")
	return pieces, nil
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9-]+`)

// IsLogCopy tells whether a slash-separated path is of a log that a bundle repeats from its snapshot.
func IsLogCopy(path string) bool { return strings.Contains(path, folder+"logs/") }

func logMember(index int, log diagnose.Log) member {
	var text bytes.Buffer
	for _, line := range log.Lines {
		if !line.Time.IsZero() {
			text.WriteString(line.Time.Format(time.RFC3339) + " ")
		}
		text.WriteString(plaintext.Clean(line.Text))
		if line.Count > 1 {
			fmt.Fprintf(&text, " (x%d in all)", line.Count)
		}
		text.WriteByte('\n')
	}
	return member{fmt.Sprintf("logs/%02d-%.120s.log", index+1, unsafeInName.ReplaceAllString(log.Source, "_")), [][]byte{text.Bytes()}}
}

// HasStandIns tells whether any node of the snapshot only poses as Windows.
func HasStandIns(snapshot *diagnose.Snapshot) bool {
	return slices.ContainsFunc(snapshot.Nodes, func(node corev1.Node) bool { return cluster.IsStandIn(&node) })
}
