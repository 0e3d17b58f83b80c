package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headSize is how much of the input decides whether it is text.
const headSize = 4096

// NewReader returns r as UTF-8, with LF line ends and no byte order mark. UTF-16 without a mark reads as its ASCII
// characters, since NULs are dropped. Reading fails with ErrBinary if the start of r is not text.
func NewReader(r io.Reader) io.Reader {
	return &reader{source: bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), headSize)}
}

type reader struct {
	source  *bufio.Reader
	started bool
	err     error
	// afterCR is set while the last byte seen is a CR, for which an LF has already been handed on.
	afterCR bool
}

func (r *reader) Read(p []byte) (int, error) {
	if !r.started {
		r.started = true
		head, err := r.source.Peek(headSize)
		if isBinary(head) {
			r.err = ErrBinary
		} else if !errors.Is(err, io.EOF) {
			r.err = err
		}
	}
	for r.err == nil && len(p) > 0 {
		var n int
		n, r.err = r.source.Read(p)
		if n = len(r.unifyLineEnds(dropNULs(p[:n]))); n > 0 {
			return n, nil
		}
	}
	return 0, r.err
}

// dropNULs mends logs that a crash has padded, and UTF-8 files to which PowerShell's >> has added UTF-16.
func dropNULs(text []byte) []byte {
	if bytes.IndexByte(text, 0) < 0 {
		return text
	}
	kept := text[:0]
	for _, b := range text {
		if b != 0 {
			kept = append(kept, b)
		}
	}
	return kept
}

// unifyLineEnds turns CR, CRLF and the CRCRLF of a file converted twice into LF, in place.
func (r *reader) unifyLineEnds(text []byte) []byte {
	kept := text[:0]
	for len(text) > 0 {
		if r.afterCR {
			if text = bytes.TrimLeft(text, "\r"); len(text) == 0 {
				break
			}
			text, r.afterCR = bytes.TrimPrefix(text, []byte("\n")), false
		}
		line, rest, found := bytes.Cut(text, []byte("\r"))
		kept = append(kept, line...)
		if found {
			kept, r.afterCR = append(kept, '\n'), true
		}
		text = rest
	}
	return kept
}

func isBinary(head []byte) bool {
	var nuls, controls int
	for _, b := range head {
		switch {
		case b == 0:
			nuls++
		case b < '\a', b > '\r' && b < 0x1a, b > 0x1b && b < ' ':
			controls++
		}
	}
	if nuls > 0 && (controls > 0 || nuls == len(head)) {
		return true
	}
	// Noise that happens to begin like UTF-16 decodes to unpaired surrogates and private-use characters.
	undecodable := bytes.Count(head, []byte("\ufffd")) + bytes.Count(head, []byte{0xee})
	return controls*50 > len(head) || undecodable*100 > len(head) && bytes.Count(head, []byte(" "))*100 < len(head)
}
