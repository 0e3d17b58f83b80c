// Package paste finds what has structure in text that someone has pasted: kubectl's JSON, YAML, descriptions and
// tables, and the output of the HNS cmdlets, with prose and logs all around them.
package paste

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/hns"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/textrules"
	"github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit"
)

// Detail says how much of an object a form of output shows.
type Detail int

// The forms, from the least detail to the most.
const (
	TableRow Detail = iota
	Description
	Whole
)

// Object is a Kubernetes object, as JSON.
type Object struct {
	JSON   json.RawMessage
	Detail Detail
	Line   int
}

// Paste is what was found in a text.
type Paste struct {
	Objects []Object
	// Windows is nil unless there was output of an HNS cmdlet.
	Windows *hns.State
	// Rest is the text with blank lines in place of those that objects hold.
	Rest string
	// Problems name what looked like an object and could not be read. It is still in Rest.
	Problems []string
	// Refusal is set if a document is over a limit. The text after it is not searched.
	Refusal error
}

// A parser holds the lines twice: as given, and without colours and the marks of a quoted reply.
type parser struct {
	Paste
	given, lines []string
	// command is what the last prompt showed, in lower case.
	command string
	// filtered is set once an HNS cmdlet has shown only some of its objects.
	filtered bool
	// budget bounds the work on text that only looks like objects, and may be read many times over.
	budget int
	// nodeOf maps pods' addresses to their nodes.
	nodeOf map[string]string
	// afterwards are objects that can be made only once all pods have been seen.
	afterwards []func()
}

// mostLines bounds memory. It is more than kubectl prints in a text of the size that is given to Parse.
const mostLines = 2_000_000

// What a line and an attempt to decode are charged to the budget, in bytes.
const (
	lineCost    = 64
	attemptCost = 256
)

// Parse reads UTF-8 text with LF line ends.
func Parse(text string) Paste {
	if strings.Count(text, "\n") > mostLines {
		return Paste{Rest: text}
	}
	p := &parser{given: strings.Split(text, "\n"), budget: 4*len(text) + 16<<20, nodeOf: map[string]string{}}
	p.lines = make([]string, len(p.given))
	for i, line := range p.given {
		if p.lines[i] = line; !isLogRecord(line) {
			p.lines[i] = unquote(line)
		}
	}
	// Each reader returns the line after what it has read, or the same line if that is not its form.
	readers := []func(int) int{p.readPrompt, p.readJSON, p.readYAML, p.readDescription, p.readTable, p.readHNSList, p.readHNSTable}
	for at := 0; at < len(p.lines) && p.Refusal == nil; {
		next := at
		if p.lines[at] != "" && !isLogRecord(p.lines[at]) {
			for i := 0; next == at && i < len(readers); i++ {
				next = readers[i](at)
			}
		}
		at = max(next, at+1)
	}
	for _, add := range p.afterwards {
		add()
	}
	p.judgeCompleteness()
	if p.Rest = text; len(p.Objects) > 0 {
		p.Rest = strings.Join(p.given, "\n")
	}
	return p.Paste
}

// isLogRecord is a quick way past most lines of a log: those that begin with a date, as klog's and logrus's do.
func isLogRecord(line string) bool {
	return len(line) > 5 && strings.Trim(line[1:4], "0123456789") == "" || strings.HasPrefix(line, `time="`)
}

func unquote(line string) string {
	line = textrules.Undecorate(line)
	for strings.HasPrefix(line[indentOf(line):], ">") {
		line = strings.TrimPrefix(line[indentOf(line)+1:], " ")
	}
	if strings.TrimSpace(line) == "" {
		return ""
	}
	return line
}

// take removes lines from the rest.
func (p *parser) take(start, end int) { clear(p.given[start:end]) }

func (p *parser) add(object any, detail Detail, at int) {
	if encoded, err := json.Marshal(object); err == nil {
		p.Objects = append(p.Objects, Object{encoded, detail, at + 1})
	}
}

func (p *parser) complain(at int, form string, err error) {
	const mostProblems = 5
	if errors.Is(err, inputlimit.ErrExceeded) {
		p.Refusal = cmp.Or(p.Refusal, fmt.Errorf("the %s at line %d: %w", form, at+1, err))
	} else if len(p.Problems) < mostProblems {
		p.Problems = append(p.Problems, fmt.Sprintf("the %s at line %d is cut short or damaged, so only its error lines were read (%v)", form, at+1, err))
	}
}

var prompt = regexp.MustCompile(`^\s*(?:PS [^>]*>|\[[^\]]*\]: PS [^>]*>|\S*[$#] )\s*(.*)`)

func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

// isPrompt takes a line that begins with # for a comment, unless it has one of the commands that matter here.
func isPrompt(line string) bool {
	start := line[:min(len(line), 80)]
	return strings.HasPrefix(start, "PS ") || strings.HasPrefix(start, "$ ") || strings.HasPrefix(start, "kubectl ") ||
		strings.Contains(start, "$ kubectl ") || strings.Contains(start, "# kubectl ") || strings.Contains(start, "]: PS ")
}

func (p *parser) readPrompt(at int) int {
	line := strings.TrimSpace(p.lines[at])
	if isPrompt(line) {
		p.command = strings.ToLower(prompt.ReplaceAllString(line, "$1"))
	} else if bare := strings.Trim(line, "`:*"); len(bare) > len("get-hns") && strings.EqualFold(bare[:len("get-hns")], "get-hns") {
		p.command = strings.ToLower(bare)
	}
	return at
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// dedent removes up to margin columns of indentation.
func dedent(line string, margin int) string { return line[min(margin, indentOf(line)):] }

// outputEnd returns where the output that begins at start ends at the latest.
func (p *parser) outputEnd(start int, ends func(line string) bool) int {
	end := start + 1
	for end < len(p.lines) && !isFence(p.lines[end]) && !isPrompt(p.lines[end]) && !ends(p.lines[end]) {
		end++
	}
	return end
}

// A row is a line as it was before a console wrapped it, and the lines that it now takes.
type row struct {
	text       string
	start, end int
}

// unwrap joins lines that fill a console. It takes the longest line for the console's width if that is a usual one,
// or if other lines have just that length and go on without indentation.
func (p *parser) unwrap(start, end int) []row {
	width, full, padded := 0, 0, 0
	for _, line := range p.lines[start:end] {
		width = max(width, utf8.RuneCountInString(line))
		if strings.HasSuffix(line, "  ") {
			padded++
		}
	}
	isFull := func(i int) bool {
		// A copy from the Windows console has every line filled up with spaces.
		isPadding := 2*padded > end-start && strings.HasSuffix(p.lines[i], "  ")
		return i+1 < end && p.lines[i+1] != "" && utf8.RuneCountInString(p.lines[i]) == width && !isPadding
	}
	for i := start; i < end; i++ {
		if isFull(i) && indentOf(p.lines[i+1]) < 2 {
			full++
		}
	}
	wrapped := width >= 60 && width <= 260 && (full > 1 || full == 1 && (width+1)%10 <= 1)
	var rows []row
	for i := start; i < end; {
		first := i
		for wrapped && isFull(i) {
			i++
		}
		i++
		rows = append(rows, row{strings.TrimRight(strings.Join(p.lines[first:i], ""), " \t"), first, i})
	}
	return rows
}
