package redact

// Error returns an error that wraps err and has its message, redacted. It returns nil for nil.
func Error(err error) error {
	if err == nil {
		return nil
	}
	return redactedError{err}
}

type redactedError struct{ cause error }

func (e redactedError) Error() string { return Text(e.cause.Error()) }

func (e redactedError) Unwrap() error { return e.cause }
