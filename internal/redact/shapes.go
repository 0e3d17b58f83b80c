package redact

import (
	"regexp"
	"strings"
)

// A shape is a secret that can be told by its form, or by its place in a command, URL or XML.
type shape struct {
	// hints are a quick test: a text without any of them, in lower case, cannot match.
	hints []string
	// pattern has the secret in its group "secret", or is all secret. If it has a group "name", that must be a secret's name.
	pattern *regexp.Regexp
	// except matches the matches that are harmless.
	except *regexp.Regexp
}

func newShape(hints, pattern string) shape {
	return shape{hints: strings.Split(hints, "|"), pattern: regexp.MustCompile(pattern)}
}

func (s shape) unless(harmless string) shape {
	s.except = regexp.MustCompile(harmless)
	return s
}

const (
	quote = `(?:\\*["']|&quot;)`
	// argument is one word of a command line, and arguments a few of them.
	argument  = `(?P<secret>\\*"[^"\n]*"|'[^'\n]*'|[^\s"'/:|-][^\s"']*)`
	arguments = `(?:\.exe)?(?: +[^\s|;]+){0,12}? +`
	quoted    = `(?P<secret>\\*"[^"\n]*"|'[^'\n]*')`
	// The two halves of an environment variable or setting, as YAML, JSON, Python, Go, XML and PowerShell print them.
	nameHalf  = `\b(?:name|key)` + quote + `?(?: *[:=] *| +)` + quote + `?(?P<name>[\w.:-]+)` + quote + `?`
	valueHalf = `\bvalue` + quote + `?(?: *[:=] *| +)`
	between   = `(?:[,;]|\\n)?\s*(?:-|` + quote + `)?`
)

var namedHints = strings.Join(secretHints, "|")

var shapes = []shape{
	newShape("private key", `(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)`),
	// PEM in base64, as kubeconfigs and Secrets hold keys.
	newShape("ls0tls1crudjti", `LS0tLS1CRUdJTi[\w+/=]+`),
	newShape("eyj", `eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`),
	newShape("bearer ", `(?i)\bbearer +(?P<secret>[\w.~+/=-]{8,})`),
	// The join tokens of RKE2 and K3s, and of kubeadm.
	newShape("k10", `K10[0-9a-f]{16,}::[^\s"'\\]+`),
	newShape("token|join", `\b[a-z0-9]{6}\.[a-z0-9]{16}\b`),
	// Looser than the vendors' own forms, to cover tokens that are cut short.
	newShape("akia|asia|aiza", `\b(?:A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35})`),
	newShape("ghp_|gho_|ghs_|_pat_|glpat-|xox", `\b(?:gh[pos]_|github_pat_|glpat-|xox[abprs]-)[\w-]{16,}`),

	// URLs.
	newShape("@", `:\\?/\\?/[^\s/:"']*:(?P<secret>[^\s"']{1,256})@[\w\[-]+:?`).unless(`@sha\d+:$|^[^/]*/\\?/[^:]*:\d+/`),
	newShape("@", `://(?P<secret>[^\s/:@"']+):?(?:x-oauth-basic|\[redacted\])?@`).unless(`^://(?:git@|[^:]{1,19}:\[)`),
	newShape("@", `(?:^|[\s"'=(])[\w.-]+:(?P<secret>[^\s/@"':]+)@(?:tcp\(|[\w-]+[.:/])`).unless(`@sha\d+:$|(?i:mailto|user|system):`),
	newShape("%40", `(?i)%3A%2F%2F(?P<secret>[\w.~%!*-]{1,256}?)%40`),
	newShape("?", `(?:\?|&amp;|&|\\u0026)[\w.-]+=(?P<secret>[^\s&"'<>\\]*[^\s&"'<>\\:,.)])`).unless(harmlessParameter),

	// Commands.
	newShape("login|sshpass|psexec|sqlcmd|certutil|mongo", `(?i)\b(?:login|sshpass|psexec(?:64)?|sqlcmd|certutil|mongo\w*)`+arguments+`-p[ =]+`+argument),
	newShape("mysql|mariadb|sshpass", `\b(?:mysql\w*|mariadb|sshpass)`+arguments+`-p`+argument),
	newShape("redis-cli", `\bredis-cli`+arguments+`-a +`+argument),
	newShape("-u |-user|-creds", `(?:^|\s)(?:-[uU]|--(?:proxy-)?user|--(?:src-|dest-)?creds)[ =]+["']?[^\s:"']+:(?P<secret>[^\s"']+)`).unless(`[ =]\d+:\d+$|system:`),
	newShape(" /p:| /rp| /pwd| /pd:", `(?i) /(?:p:|pd:|rp[ :])`+argument),
	newShape(" user ", `(?i)\bnet(?:\.exe)? +user +(?:"[^"\n]*"|\S+) +(?:/\S+ +)*`+argument),
	newShape(" use ", `(?i)\bnet(?:\.exe)? +use +(?:\S: +|\* +)?\\\S+ +(?:/\S+ +)*`+argument),
	newShape("htpasswd", `\bhtpasswd +-\w*b\w* +(?:\S*[./]\S* +)?\S+ +`+argument),
	newShape("chpasswd|stdin|sudo -s", `\b(?:echo|printf) +(?:-n +)?`+argument+` *\|[^|\n]{0,120}(?:chpasswd|-stdin|sudo -S)`),
	newShape("setx", `(?i)\bsetx(?:\.exe)? +(?:/m +)?(?P<name>\w+) +`+argument),
	newShape("/v ", `(?i) /v +"?(?P<name>\w+)"? +(?:/t +\w+ +)?/d +`+argument),

	// PowerShell.
	newShape("securestring", `(?i)ConvertTo-SecureString(?: +-\w+)* +`+argument),
	newShape("securestring", `(?i)`+quoted+` *\| *ConvertTo-SecureString`),
	newShape("credential", `(?i)Credential(?:\]::new)? *(?:\(|-ArgumentList +) *(?:\\*"[^"\n]*"|'[^'\n]*'|\$\w+) *, *`+quoted),
	newShape("password(", `(?i)Password\( *(?:(?:"[^"\n]*"|'[^'\n]*') *, *)?`+quoted+` *\)`),
	newShape(namedHints, `\( *`+quote+`(?P<name>[\w.-]+)`+quote+` *, *`+quoted),

	// Names and values in pairs, and XML.
	newShape("value", `(?i)`+nameHalf+between+valueHalf+`(?P<secret>\\*"[^"\n]*"|'[^'\n]*'|[^\n"'\\,}]+)`),
	newShape("value", `(?i)`+valueHalf+`(?P<secret>\\*"[^"\n]*"|'[^'\n]*'|[^\s"'\\,}]+)[,;]?[ \t]*(?:\n[ \t]+|-)?`+quote+`?`+nameHalf),
	newShape("</", `(?i)<(?P<name>[\w.:-]+)(?: [^<>\n]*)?>(?:\s*<value>)?(?P<secret><!\[CDATA\[[^\n]*?\]\]>|[^<\s][^<]*)</`),
	newShape("</", `(?i) (?:n|name|key)=`+quote+`(?P<name>[\w.:-]+)`+quote+`[^<>\n]*>(?:\s*<value>)?(?P<secret>[^<\s][^<]*)</`),
}

// harmlessParameter is a part of a query that the Kubernetes API, registries, clouds or documentation sites define, or a plain value.
const harmlessParameter = `(?i)^(?:\?|&amp;|&|\\u0026)(?:timeout\w*|limit|watch|\w+selector|resourceversion\w*|allowwatchbookmarks|fieldmanager|` +
	`fieldvalidation|container|command|query|pattern|sincetime|api-version|format|ns|scope|service|view|tabs|pivots|version|os|arch|s[evprt]|spr)=|` +
	`=(?:true|false|\d{1,6})$`

func (s shape) find(text string) (found []span) {
	secret, name := max(0, s.pattern.SubexpIndex("secret")), s.pattern.SubexpIndex("name")
	for _, at := range s.pattern.FindAllStringSubmatchIndex(text, -1) {
		if name >= 0 && !isSecretName(text[at[2*name]:at[2*name+1]]) || s.except != nil && s.except.MatchString(text[at[0]:at[1]]) {
			continue
		}
		start, end := at[2*secret], at[2*secret+1]
		value := text[start:end]
		if marks := len(value) - len(strings.TrimLeft(value, `\"'`)); marks > 0 && strings.HasSuffix(value[marks:], value[:marks]) {
			start, end = start+marks, end-marks
		}
		if start < end && !strings.HasPrefix(text[start:], Mask) {
			found = append(found, span{start, end})
		}
	}
	return found
}
