package redact

import (
	"regexp"
	"slices"
	"strings"
)

// lookAhead bounds what is read to judge a name, so that a line of harmless names takes linear time.
const lookAhead = 120

const longestHeader = 4096

var (
	assigns     = regexp.MustCompile(`^(?:\\*["'][\]]?|\})?[ \t]*(?::=|=>|[:=]|%3[AaDd]|\\u003d)[ \t]*`)
	followsFlag = regexp.MustCompile(`^(?:\\*["']\s*,\s*|[ \t]+)`)
	followsNoun = regexp.MustCompile(`^ +(?:is +)?`)
	// opening is what comes before the secret in a value: a list's bracket, a quote, and the scheme of an Authorization header.
	opening = regexp.MustCompile(`^(?:\[\]string\{|\[)?(\\*["']|&quot;)?(?i:(?:bearer|basic|digest|negotiate|ntlm) +)?`)

	bareValue    = regexp.MustCompile(`^[^\s"']*[^\s"',;\\)}\]]`)
	nextInQuery  = regexp.MustCompile(`^(?:&|\\u0026)[\w.-]+=`)
	wordInProse  = regexp.MustCompile(`^(?:[\w+/=!@#$%.-]*\d[\w+/=!@#$%.-]{3,}|[\w+/=!@#$%.-]{5,}\d)`)
	plainWord    = regexp.MustCompile(`^[A-Za-z][a-z]*:?(?: |$)`)
	harmlessWord = regexp.MustCompile(`^(?:$|[\s,;]|(?:true|false|null|<nil>|<none>|\{|\|-?|\]|\\*["'])(?:$|[\s,;"'\\)}\]]))`)

	// The rest of a value that has spaces in it.
	moreCookies    = regexp.MustCompile(`^(?:; ?[\w.-]+=[^\s;"'\]]*)+`)
	moreParameters = regexp.MustCompile(`^(?:,? [\w-]+=(?:"[^"\n]*"|[^\s,"'\]]+))+|^ [^\s"'\]]*[^a-z\s"'\]:,.][^\s"'\]]*`)
	firstParameter = regexp.MustCompile(`^[\w-]+="[^"\n]*"`)
	moreOfALine    = regexp.MustCompile(`^(?: [^\s=:-][^\s=:]*){1,12}(?:;|\r?\n|$)`)
	moreWithADigit = regexp.MustCompile(`^(?: [^\s=:"'-][^\s=:"']*){0,2} [A-Za-z]{3,}\d\w*`)
	sentence       = regexp.MustCompile(` (?:at|by|for|from|in|is|of|on|to|was|with|and|not|failed|refused|rejected|denied)\b`)
	startOfALine   = regexp.MustCompile(`(?i)(?:\n[ \t]*(?:- |set )?|;)$`)
)

// namedSecrets finds the values of assignments, flags and headers whose names say that they are secret.
func namedSecrets(text string) (found []span) {
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && isNameByte(text[end]) {
			end++
		}
		if end > start {
			if value, isSecret := valueAfter(text, span{start, end}); isSecret {
				found, end = append(found, value), value.end
			}
		}
		start = max(end, start+1)
	}
	return found
}

func isNameByte(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b == '_' || b == '.' || b == '-'
}

func near(text string, from int) string { return text[from:min(len(text), from+lookAhead)] }

// valueAfter returns the secret that follows the word at name, if one does.
func valueAfter(text string, at span) (value span, isSecret bool) {
	name, before, after := text[at.start:at.end], text[max(0, at.start-lookAhead):at.start], near(text, at.end)
	if at.start <= lookAhead {
		before = "\n" + before
	}
	if strings.HasSuffix(before, "%") && len(name) > 2 {
		name = name[2:]
	}
	isAPIKey := strings.EqualFold(name, "key") && strings.HasSuffix(strings.ToLower(before), "api ")
	if !isAPIKey && !isSecretName(name) {
		return value, false
	}
	isFlag := name[0] == '-' || strings.HasSuffix(before, " /")
	separator := assigns.FindString(after)
	switch {
	case separator != "":
		if onlyLooksAssigned(before, name, separator, after[len(separator):]) {
			return value, false
		}
	case isFlag:
		separator = followsFlag.FindString(after)
		if separator == "" || strings.HasPrefix(strings.TrimLeft(after[len(separator):], `\"'`), "-") {
			return value, false
		}
	case isAPIKey || slices.Contains([]string{"password", "token", "secret"}, strings.ToLower(name)):
		start := at.end + len(followsNoun.FindString(after))
		if start == at.end || !wordInProse.MatchString(near(text, start)) {
			return value, false
		}
		return span{start, start + len(wordInProse.FindString(text[start:]))}, true
	default:
		return value, false
	}
	return valueAt(text, at.end+len(separator), strings.ToLower(name), startOfALine.MatchString(before) && !isFlag)
}

// onlyLooksAssigned tells what would take the sense out of an error if it were masked.
func onlyLooksAssigned(before, name, separator, value string) bool {
	if separator != ": " {
		return false
	}
	// Go's errors are chains such as "failed to fetch token: unexpected status".
	isChain := strings.HasSuffix(before, " ") && plainWord.MatchString(name) && !strings.EqualFold(name, "password") &&
		strings.HasSuffix(plainWord.FindString(value), " ") && opening.FindString(value) == ""
	return isChain || strings.HasSuffix(before, "/") || strings.EqualFold(name, "pass")
}

func valueAt(text string, start int, name string, beginsLine bool) (value span, isSecret bool) {
	if strings.HasPrefix(text[start:], Mask) {
		return value, false
	}
	opened := opening.FindStringSubmatch(near(text, start))
	start += len(opened[0])
	quote, rest := opened[1], text[start:]
	if strings.HasPrefix(rest, Mask) || harmlessWord.MatchString(near(text, start)) && (quote == "" || !strings.HasPrefix(rest, " ")) {
		return value, false
	}
	if quote != "" {
		return span{start, start + quotedLength(rest, quote)}, true
	}
	if strings.HasSuffix(name, "authorization") && firstParameter.MatchString(near(text, start)) {
		return span{start, start - 1 + len(moreParameters.FindString(" "+rest[:min(len(rest), longestHeader)]))}, true
	}
	length := len(bareValue.FindString(untilSpace(rest)))
	if length == 0 {
		return value, false
	}
	return span{start, start + length + lengthOfTheRest(name, rest[length:], beginsLine)}, true
}

// untilSpace cuts an unquoted value at the first space or quote, or at the next parameter of a query.
func untilSpace(value string) string {
	for i := range len(value) {
		switch value[i] {
		case ' ', '\t', '\r', '\n', '"', '\'':
			return value[:i]
		case '&', '\\':
			if nextInQuery.MatchString(near(value, i)) {
				return value[:i]
			}
		}
	}
	return value
}

// quotedLength returns where the quote closes, or else the line ends.
func quotedLength(value, quote string) int {
	for i := 0; i < len(value); i++ {
		switch {
		case value[i] == '\n':
			return i
		case quote == "'" && strings.HasPrefix(value[i:], "''"), quote == `"` && (value[i] == '\\' || value[i] == '`'):
			i++
		case strings.HasPrefix(value[i:], quote):
			return i
		}
	}
	return len(value)
}

// lengthOfTheRest returns how much of what follows an unquoted value's first word belongs to the value.
func lengthOfTheRest(name, rest string, beginsLine bool) int {
	switch {
	case strings.HasSuffix(name, "cookie"):
		return len(moreCookies.FindString(rest))
	case strings.HasSuffix(name, "authorization"):
		return len(moreParameters.FindString(rest[:min(len(rest), longestHeader)]))
	case !strings.Contains(name, "pass") && !strings.Contains(name, "pw"):
		return 0
	}
	rest = near(rest, 0)
	more := strings.TrimRight(moreOfALine.FindString(rest), ";\r\n")
	if more == "" || !beginsLine && !strings.HasPrefix(rest[len(more):], ";") {
		more = moreWithADigit.FindString(rest)
	}
	if sentence.MatchString(more) {
		return 0
	}
	return len(more)
}
