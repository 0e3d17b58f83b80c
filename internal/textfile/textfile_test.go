package textfile

import (
	"bytes"
	"io"
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	want := strings.Repeat("name: Ethernet0 2\n\ncause: d\u00e9j\u00e0 pris\n", 300)
	encodings := map[string]encoding.Encoding{
		"UTF-8":             unicode.UTF8,
		"UTF-8 with BOM":    unicode.UTF8BOM,
		"UTF-16LE":          unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16LE with BOM": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":          unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-16BE with BOM": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"UTF-32LE with BOM": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"Windows-1252":      charmap.Windows1252,
	}
	for name, enc := range encodings {
		for _, lineEnd := range []string{"\n", "\r\n", "\r\r\n"} {
			saved, err := enc.NewEncoder().String(strings.ReplaceAll(want, "\n", lineEnd))
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			for _, r := range []io.Reader{strings.NewReader(saved), iotest.OneByteReader(strings.NewReader(saved))} {
				NewWithT(t).Expect(ReadAll(r, 1<<20)).To(BeEquivalentTo(want), "%s with %q", name, lineEnd)
			}
		}
	}
}

func TestDamagedLogsAreStillText(t *testing.T) {
	g := NewWithT(t)
	for saved, want := range map[string]string{
		"":                                 "",
		"one\rtwo\r":                       "one\ntwo\n",
		"before\n\x00\x00\x00\x00after\n":  "before\nafter\n",
		"a first line\nh\x00i\x00\r\x00\n": "a first line\nhi\n",
		"\x1b[31mred\x1b[0m":               "\x1b[31mred\x1b[0m",
	} {
		got, err := ReadAll(strings.NewReader(saved), 100)
		g.Expect(err).NotTo(HaveOccurred(), saved)
		g.Expect(string(got)).To(Equal(want), saved)
	}
}

func TestBinaryIsRefused(t *testing.T) {
	noise := make([]byte, 5000)
	rand.New(rand.NewSource(1)).Read(noise)
	for name, data := range map[string]string{
		"noise":             string(noise),
		"noise after a BOM": "\xff\xfe" + string(noise),
		"zeros":             strings.Repeat("\x00", 100),
		"PNG":               "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01",
	} {
		_, err := ReadAll(strings.NewReader(data), 1<<20)
		NewWithT(t).Expect(err).To(MatchError(ErrBinary), name)
	}
}

func TestReadNamesTheFileAndTheLimit(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "big.txt")
	g.Expect(os.WriteFile(path, bytes.Repeat([]byte("x"), 2048), 0o600)).To(Succeed())
	_, err := Read(path, 2048)
	g.Expect(err).NotTo(HaveOccurred(), "a file at the limit: %v", err)
	_, err = Read(path, 1024)
	g.Expect(err).To(MatchError(ErrTooLarge))
	g.Expect(err.Error()).To(ContainSubstring("big.txt: it is larger than the limit of 1 KiB"))
	_, err = ReadAll(strings.NewReader("12345"), 4)
	g.Expect(err).To(MatchError(ErrTooLarge), "a stream past the limit: %v", err)
	_, err = Read(filepath.Dir(path), 1<<20)
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("folder"))
}

func FuzzReadAll(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Add([]byte("\xef\xbb\xbfa\r\r\nb\xe9"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := ReadAll(bytes.NewReader(data), 1<<20)
		NewWithT(t).Expect(err == nil && (!utf8.Valid(text) || bytes.ContainsAny(text, "\r\x00"))).To(BeFalse(), "%q was read as %q", data, text)
	})
}
