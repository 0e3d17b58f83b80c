// Package guard is the last step before a result is written anywhere.
package guard

import (
	"math"
	"reflect"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Generator is the name by which we sign our files.
const Generator = "hybrid-e2e"

// Text returns text with secrets removed and control characters spelt out.
func Text(text string) string {
	return plaintext.Clean(redact.Text(strings.ToValidUTF8(text, "\ufffd")))
}

// Sanitize returns a deep copy that is fit to write: every string has been through Text, no slice is nil, and every number
// is finite. It works by reflection so that a field added to the model cannot be forgotten.
func Sanitize[T any](value T) T {
	texts{}.detach(reflect.ValueOf(&value).Elem())
	return value
}

// Report is Sanitize for a report. It also fills in what every output must state.
func Report(report *result.Report) *result.Report {
	report = Sanitize(report)
	report.SchemaVersion, report.Generator = result.SchemaVersion, Generator
	if report.Cluster.HasStandIns() {
		report.Notice = result.StandInNotice
	}
	return report
}

// texts remembers the results of Text, since thousands of paths share a few strings.
type texts map[string]string

func (t texts) detach(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		raw := value.String()
		if _, known := t[raw]; !known {
			t[raw] = Text(raw)
		}
		value.SetString(t[raw])
	case reflect.Float64:
		if number := value.Float(); math.IsNaN(number) || math.IsInf(number, 0) {
			value.SetFloat(0)
		}
	case reflect.Pointer:
		if !value.IsNil() {
			clone := reflect.New(value.Type().Elem())
			clone.Elem().Set(value.Elem())
			t.detach(clone.Elem())
			value.Set(clone)
		}
	case reflect.Slice:
		clone := reflect.MakeSlice(value.Type(), value.Len(), value.Len())
		reflect.Copy(clone, value)
		for i := range clone.Len() {
			t.detach(clone.Index(i))
		}
		value.Set(clone)
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				t.detach(field)
			}
		}
	}
}
