package redact

import (
	"encoding/base64"
	"math/bits"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const (
	// shortestRemembered keeps a weak password such as "admin" from being cut out of every message.
	shortestRemembered = 8
	// A longer secret is remembered in pieces of this length, which bounds the work at each byte of a text.
	longestPiece = 32
	maxPieces    = 200_000
)

// remembered belongs to the process, so that no writer of a log or report can be given the wrong memory, or none.
var remembered memory

// notASecret is a setting or a location. Variables such as PWD and AUTH_MODE have a secret's name and such a value.
var notASecret = regexp.MustCompile(`^(?i:disabled|required|optional|password|external|internal|kubernetes|` +
	`(?:/[\w.@-]+)*/[a-z_.-][\w.@-]{0,24}/?|[a-z]:\\.*|[\w.-]*\.(?:io|com|org)/[\w./-]+|\$[({]?\w+[)}]?)$`)

// RememberValues makes Text remove these secrets from now on, also where they stand without a name.
func RememberValues(secrets ...string) {
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if len(secret) < shortestRemembered || strings.Contains(secret, Mask) || strings.Contains(Mask, secret) ||
			harmlessValue.MatchString(secret) || notASecret.MatchString(secret) {
			continue
		}
		quoted := strconv.Quote(secret)
		remembered.add(secret, quoted[1:len(quoted)-1], url.QueryEscape(secret), base64.RawStdEncoding.EncodeToString([]byte(secret)))
	}
}

// RememberCommand remembers the secrets in the words of a command line, and in the environment, which the
// commands that we start inherit and may print.
func RememberCommand(words ...string) {
	RememberArguments(words)
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		RememberVariable(name, value)
	}
}

// RememberArguments remembers the secrets in the words of a command line.
func RememberArguments(words []string) {
	for i, word := range words {
		if i > 0 && strings.HasPrefix(words[i-1], "-") && !strings.Contains(words[i-1], "=") && !strings.HasPrefix(word, "-") {
			RememberVariable(strings.TrimLeft(words[i-1], "-"), word)
		}
		found := namedSecrets(word)
		for _, shape := range shapes {
			found = append(found, shape.find(word)...)
		}
		for _, at := range found {
			RememberValues(word[at.start:at.end])
		}
	}
}

// RememberVariable remembers the value of an environment variable whose name says that it is a secret.
func RememberVariable(name, value string) {
	if len(value) >= shortestRemembered && isSecretKey(name) && !strings.HasSuffix(name, "OLDPWD") && name != "PWD" {
		RememberValues(value)
	}
}

// A span is the place of a secret in a text.
type span struct{ start, end int }

type memory struct {
	mutex  sync.RWMutex
	pieces map[string]bool
	// lengths has, for the first bytes of each piece, a bit for each length of the pieces that begin so.
	lengths map[string]uint64
}

func (m *memory) add(secrets ...string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.pieces == nil {
		m.pieces, m.lengths = map[string]bool{}, map[string]uint64{}
	}
	for _, secret := range secrets {
		for start := 0; start < len(secret) && len(m.pieces) < maxPieces; start += longestPiece {
			end := min(start+longestPiece, len(secret))
			piece := strings.Clone(secret[max(0, end-longestPiece):end])
			m.pieces[piece] = true
			m.lengths[piece[:shortestRemembered]] |= 1 << len(piece)
		}
	}
}

func (m *memory) find(text string) (found []span) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	for start := 0; start+shortestRemembered <= len(text) && len(m.pieces) > 0; start++ {
		for lengths := m.lengths[text[start:start+shortestRemembered]]; lengths != 0; lengths &= lengths - 1 {
			if end := start + bits.TrailingZeros64(lengths); end <= len(text) && m.pieces[text[start:end]] {
				found = appendSpan(found, span{start, end})
			}
		}
	}
	return found
}

// appendSpan joins next to the last span if they touch. Spans must come in the order of their starts.
func appendSpan(spans []span, next span) []span {
	if last := len(spans) - 1; last >= 0 && next.start <= spans[last].end {
		spans[last].end = max(spans[last].end, next.end)
		return spans
	}
	return append(spans, next)
}

// mask replaces the spans, which are in order and apart.
func mask(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var masked strings.Builder
	end := 0
	for _, s := range spans {
		masked.WriteString(text[end:s.start])
		masked.WriteString(Mask)
		end = s.end
	}
	masked.WriteString(text[end:])
	return masked.String()
}
