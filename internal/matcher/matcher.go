// Package matcher makes Gomega matchers whose failures name a cause.
package matcher

import (
	"fmt"
	"strings"

	"github.com/onsi/gomega/types"

	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Of returns a matcher whose message is what describe says, without Gomega's dump of the value.
func Of[T any](matches func(T) (bool, error), describe func(T) string) types.GomegaMatcher {
	return typed[T]{matches, describe}
}

type typed[T any] struct {
	matches  func(T) (bool, error)
	describe func(T) string
}

func (m typed[T]) Match(actual any) (bool, error) {
	value, ok := actual.(T)
	if !ok && (actual != nil || any(value) != nil) {
		return false, fmt.Errorf("this matcher takes a %T, and got a %T", value, actual)
	}
	return m.matches(value)
}

func (m typed[T]) FailureMessage(actual any) string {
	value, _ := actual.(T)
	return m.describe(value)
}

func (m typed[T]) NegatedFailureMessage(actual any) string { return m.FailureMessage(actual) }

// Explain follows a failure with the first of the findings, and with the notice of a lab.
func Explain(failure string, findings []result.Finding, notice string) string {
	var cause strings.Builder
	if len(findings) > 0 {
		_ = reports.WriteFindings(&cause, findings[:1]) // A Builder never fails.
	}
	return plaintext.Clean(strings.TrimSpace(redact.Text(failure) + "\n\n" + cause.String() + notice))
}
