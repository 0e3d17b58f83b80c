// Package inputlimit refuses JSON and YAML that would take far more memory decoded than its size suggests.
// Its checks run before a decoder does, and leave errors of syntax to the decoder.
package inputlimit

import (
	"errors"
	"fmt"
)

// ErrExceeded is wrapped by every error of this package.
var ErrExceeded = errors.New("over the limit")

const (
	// MaxObjects is the longest list of Kubernetes objects. Kubernetes supports 150,000 pods on 5,000 nodes.
	MaxObjects = 200_000
	// MaxPaths is the longest list in a report.
	MaxPaths = 1_000_000
	// MaxDepth is how deep JSON may nest. The schemas in CustomResourceDefinitions reach about 40.
	MaxDepth = 100
	// minEntryBytes is what list entries must average once a document has more than MaxObjects of them in all.
	minEntryBytes = 16
)

// CheckJSON refuses a document that nests too deeply, has a list longer than maxList, or is mostly empty list entries.
func CheckJSON(document []byte, maxList int) error {
	// open holds the commas seen in each open list, and -1 for each open object.
	var open []int
	entries, size := 0, 0
	for i := 0; i < len(document); i++ {
		switch document[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			end := endOfString(document, i)
			size, i = size+end-i, end
		case '[':
			open, entries = append(open, 0), entries+1
		case '{':
			open = append(open, -1)
		case ']', '}':
			open = open[:max(0, len(open)-1)]
		case ',':
			if last := len(open) - 1; last >= 0 && open[last] >= 0 {
				entries++
				if open[last]++; open[last] >= maxList {
					return fmt.Errorf("a list in it is %w of %d entries", ErrExceeded, maxList)
				}
			}
		}
		if size++; len(open) > MaxDepth {
			return fmt.Errorf("its nesting is %w of %d levels", ErrExceeded, MaxDepth)
		}
	}
	if entries > MaxObjects && entries*minEntryBytes > size {
		return fmt.Errorf("its %d list entries are nearly empty, which is %w of %d such entries", entries, ErrExceeded, MaxObjects)
	}
	return nil
}

func endOfString(document []byte, start int) int {
	for i := start + 1; i < len(document); i++ {
		switch document[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return len(document)
}
