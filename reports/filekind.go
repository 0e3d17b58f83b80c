package reports

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
)

const (
	stampStart = guard.Generator + "/run/"
	// headBytes holds a signature, and the stamp of the longest prefix.
	headBytes = 1024
)

var stampPattern = regexp.MustCompile(stampStart + `([0-9A-Za-z-]+)/([0-9A-Za-z%._~-]*)`)

// owner is the run that wrote a file.
type owner struct {
	id string
	// prefix is its --report-prefix, escaped so that it reads the same in every format.
	prefix string
}

func (o owner) stamp() string { return stampStart + o.id + "/" + o.prefix }

func escapePrefix(prefix string) string {
	// A space becomes a plus, which HTML would escape again.
	return strings.ReplaceAll(url.QueryEscape(prefix), "+", "%20")
}

// fileKind is one of the files of a report folder.
type fileKind struct {
	stem, extension string
	// numbered is true if even the first name has a number.
	numbered bool
	// signature is in the first bytes of every such file that a run wrote.
	signature string
}

var (
	jsonFile     = fileKind{stem: "report", extension: ".json", signature: `"generator": "` + guard.Generator + `"`}
	htmlFile     = fileKind{stem: "report", extension: ".html", signature: `<meta name="generator" content="` + guard.Generator + `">`}
	markdownFile = fileKind{stem: "report", extension: ".md", signature: markdownSignature}
	bundleFile   = fileKind{stem: "bundle", extension: ".tar.gz", signature: stampStart}
)

func junitFile(prefix string) fileKind {
	return fileKind{stem: "junit_" + prefix, extension: ".xml", numbered: true, signature: junitSignature}
}

// name avoids names such as report-2.json, which a user may have given to a copy that is meant to last.
func (k fileKind) name(number int) string {
	switch {
	case k.numbered:
		return fmt.Sprintf("%s%02d%s", k.stem, number, k.extension)
	case number == 1:
		return k.stem + k.extension
	default:
		return fmt.Sprintf("%s_%s_%02d%s", k.stem, guard.Generator, number, k.extension)
	}
}

// keptName is for the file of an earlier run. No run writes to such a name, or removes it.
func (k fileKind) keptName(o owner) string {
	return fmt.Sprintf("%s_%.100s_%s%s", k.stem, cmp.Or(o.prefix, "earlier"), o.id, k.extension)
}

// ownerOf is the one test of whether a run wrote a file. The owner is empty for a file that has no stamp.
func (k fileKind) ownerOf(path string) (o owner, ours bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return owner{}, false
	}
	file, err := os.Open(path)
	if err != nil {
		return owner{}, false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, headBytes))
	if err != nil || !bytes.Contains(head, []byte(k.signature)) {
		return owner{}, false
	}
	if stamp := stampPattern.FindSubmatch(head); stamp != nil {
		o = owner{id: string(stamp[1]), prefix: string(stamp[2])}
	}
	return o, true
}

// HasSignature tells whether a file begins as one does that hybrid-e2e wrote.
func HasSignature(path, signature string) bool {
	_, ours := fileKind{signature: signature}.ownerOf(path)
	return ours
}
