package reports

import (
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Redacted returns a copy of the report that holds what its files would: no secret. It returns nil for nil.
func Redacted(report *result.Report) *result.Report { return guard.Sanitize(report) }
