package inputlimit

import (
	"bytes"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

const (
	// MaxAliasBytes is how much the aliases of a YAML text may add to it.
	MaxAliasBytes = 4 << 20
	// nodeBytes is what a value counts for besides its text.
	nodeBytes = 16
)

var anchor = regexp.MustCompile(`&[\w-]+\s`)

// CheckYAML refuses a text whose aliases expand too far. The parsers' own guards count values and not their bytes.
func CheckYAML(text []byte) error {
	if !bytes.Contains(text, []byte("*")) || !anchor.Match(text) {
		return nil
	}
	sizes := expansion{anchored: map[*yaml.Node]int{}}
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if documents.Decode(&document) != nil {
			return nil //nolint:nilerr // The caller's decoder reports errors of syntax.
		}
		if sizes.of(&document); sizes.added > MaxAliasBytes {
			return fmt.Errorf("what its YAML aliases expand to is %w of %d MiB", ErrExceeded, MaxAliasBytes>>20)
		}
	}
}

type expansion struct {
	anchored map[*yaml.Node]int
	added    int
}

// of returns the size of node with its aliases expanded. An anchor always comes before its aliases.
func (e *expansion) of(node *yaml.Node) int {
	if e.added > MaxAliasBytes {
		return 0
	}
	if node.Kind == yaml.AliasNode {
		e.added += e.anchored[node.Alias]
		return e.anchored[node.Alias]
	}
	size := nodeBytes + len(node.Value)
	for _, child := range node.Content {
		size += e.of(child)
	}
	if node.Anchor != "" {
		e.anchored[node] = size
	}
	return size
}

// YAMLToJSON converts a document of Kubernetes objects, within all of the limits.
func YAMLToJSON(text []byte) ([]byte, error) {
	if err := CheckYAML(text); err != nil {
		return nil, err
	}
	document, err := kubeyaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	return document, CheckJSON(document, MaxObjects)
}
