// Package redact removes tokens, keys and passwords from text and from Kubernetes objects, in time linear in their size.
// Redacting twice gives the same as redacting once.
package redact

import (
	"regexp"
	"slices"
	"strings"
)

// Mask stands in place of what was removed.
const Mask = "[redacted]"

var (
	// secretHints are a quick test for secretName.
	secretHints = []string{"pass", "pw", "secret", "token", "credential", "creds", "auth", "cookie", "string", "key", "psk", "sig"}
	secretName  = regexp.MustCompile(`passw(?:or)?d|passphrase|pwd|(?:^|[_.-])(?:pass|pw|creds)$|[_.-]pass[_.-]|secret|token|credential|` +
		`authorization|cookie|connection_?string|psk\b|\bauth\b|\bsig\b|_key$|` +
		`(?:api|access|account|private|client|certificate|encryption|signing|license|shared|auth|subscription|master)[_.-]?key`)
	// referenceName is a name such as secretName or token-file, whose value only says where or how a secret is kept.
	referenceName = regexp.MustCompile(`(?:name|namespace|file|path|dir|ref|mode|type|ttl|seconds|provider|providers|stdin|chpasswd)$`)
)

// Text returns text with every secret that it can recognise replaced by Mask: by its name, by its form, or because
// it has been remembered.
func Text(text string) string {
	return byNameAndForm(mask(text, remembered.find(text)))
}

func byNameAndForm(text string) string {
	lower := strings.ToLower(text)
	holds := func(hint string) bool { return strings.Contains(lower, hint) }
	for _, shape := range shapes {
		if slices.ContainsFunc(shape.hints, holds) {
			text = mask(text, shape.find(text))
		}
	}
	if slices.ContainsFunc(secretHints, holds) {
		text = mask(text, namedSecrets(text))
	}
	return mask(text, vendorTokens(text))
}

// isSecretName tells whether a variable, key or flag of this name holds a secret.
func isSecretName(name string) bool {
	name = strings.ToLower(name)
	mayBe := slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(name, hint) })
	return mayBe && secretName.MatchString(name) && !referenceName.MatchString(name)
}

// isSecretKey is isSecretName for the key of a ConfigMap or the name of a flag, where tls.key is no file's name.
func isSecretKey(name string) bool {
	lower := strings.ToLower(name)
	return isSecretName(name) || strings.HasSuffix(lower, ".key") || strings.HasSuffix(lower, "-key")
}
