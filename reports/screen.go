package reports

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/hybrid-e2e/hybrid-e2e/internal/interrupt"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const proseWidth = 110

// colour is a parameter of the terminal's SGR sequence.
type colour string

const (
	bold   colour = "1"
	faint  colour = "2"
	red    colour = "1;31"
	green  colour = "32"
	yellow colour = "33"
)

var severityColours = map[result.Severity]colour{result.SeverityError: red, result.SeverityWarning: yellow}

// screen gathers plain text, so that it reaches the terminal in one write. The zero value uses no colour.
type screen struct {
	bytes.Buffer
	coloured bool
}

func newScreen(w io.Writer) *screen { return &screen{coloured: showsColour(w)} }

func showsColour(w io.Writer) bool {
	file := interrupt.FileOf(w)
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	return file != nil && term.IsTerminal(int(file.Fd())) && !oldConsole && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func (s *screen) paint(c colour, text string) string {
	if !s.coloured || c == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

func (s *screen) line(format string, args ...any) {
	s.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " "))
	s.WriteByte('\n')
}

// paragraph leaves one empty line, except at the top.
func (s *screen) paragraph() {
	if s.Len() > 1 && !bytes.HasSuffix(s.Bytes(), []byte("\n\n")) {
		s.WriteByte('\n')
	}
}

func (s *screen) heading(text string) {
	s.paragraph()
	s.line("%s", s.paint(bold, text))
}

func (s *screen) indented(prefix, text string) {
	for line := range strings.Lines(text) {
		s.line("%s%s", prefix, strings.TrimSuffix(line, "\n"))
	}
}

// prose wraps on a terminal only: in a log, a sentence on one line can be searched for.
func (s *screen) prose(indent, text string) {
	if !s.coloured {
		s.indented(indent, text)
		return
	}
	for line := range strings.Lines(text) {
		row := ""
		for word := range strings.FieldsSeq(line) {
			if row != "" && utf8.RuneCountInString(indent+row+word) > proseWidth {
				s.line("%s%s", indent, row)
				row = ""
			}
			row += word + " "
		}
		s.line("%s%s", indent, row)
	}
}

func (s *screen) flush(w io.Writer) error {
	_, err := s.WriteTo(w)
	return err
}

// state is as wide as the longest state. A failure is in capitals, which Prow highlights in a build log.
func (s *screen) state(state result.State) string {
	word := string(state)
	if state == result.Failed {
		word = "FAILED"
	}
	return s.paint(stateColours[state], pad(word, len(result.Skipped)))
}

func (s *screen) clock(elapsed time.Duration) {
	seconds := int(elapsed.Seconds())
	s.WriteString(s.paint(faint, fmt.Sprintf("%3d:%02d ", seconds/60, seconds%60)))
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-utf8.RuneCountInString(text)))
}
