package reports

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/encoding/unicode"

	"github.com/hybrid-e2e/hybrid-e2e/internal/require"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// versionOne sets every field of the first release. It must never be edited: every later release has to read it.
const versionOne = "testdata/report-v1.json"

func publishedSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("result/report.schema.json")
	require.OK(t, err)
	return schema
}

func documentAt(t *testing.T, path string) map[string]any {
	t.Helper()
	var document map[string]any
	require.OK(t, json.Unmarshal([]byte(contentOf(t, path)), &document))
	return document
}

func TestAReportWrittenInPiecesIsTheSameJSON(t *testing.T) {
	for _, report := range []*result.Report{sample.Cut(2, sample.Hostile+"\n  \"specs\": ["), {Specs: []result.Spec{{}}}, {Specs: []result.Spec{}}} {
		var whole, pieces strings.Builder
		require.OK(t, WriteJSON(&whole, report))
		require.OK(t, WriteJSON(&pieces, report))
		if diff := cmp.Diff(whole.String(), pieces.String()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestWrittenReportsFitTheSchema(t *testing.T) {
	schema := publishedSchema(t)
	bare := &result.Report{
		Verdict:  result.VerdictError,
		Specs:    []result.Spec{{Name: "set-up", State: result.Failed, Seconds: math.NaN()}},
		Findings: []result.Finding{{Severity: result.SeverityInfo, Confidence: result.Possible}},
	}
	for _, report := range []*result.Report{sample.Healthy(2), sample.Cut(2, sample.Hostile), bare, {Verdict: result.VerdictError}} {
		require.OK(t, schema.Validate(documentAt(t, writeTo(t, t.TempDir(), report).json)))
	}
	wrong := documentAt(t, versionOne)
	require.OK(t, schema.Validate(wrong))
	wrong["findings"] = nil
	if schema.Validate(wrong) == nil {
		t.Error("the schema accepts a null array")
	}
}

func TestSchemaDescribesEveryField(t *testing.T) {
	var check func(reflect.Type, *jsonschema.Schema)
	check = func(model reflect.Type, schema *jsonschema.Schema) {
		switch {
		case schema.Ref != nil:
			check(model, schema.Ref)
		case model.Kind() == reflect.Pointer:
			check(model.Elem(), schema)
		case model.Kind() == reflect.Slice:
			check(model.Elem(), schema.Items2020)
		case model.Kind() == reflect.Struct:
			for _, field := range reflect.VisibleFields(model) {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if property := schema.Properties[name]; property != nil {
					check(field.Type, property)
				} else if field.IsExported() && !field.Anonymous {
					t.Errorf("add %s.%s to result/report.schema.json", model.Name(), field.Name)
				}
			}
		}
	}
	check(reflect.TypeFor[result.Report](), publishedSchema(t))
}

func TestVersionOneOpensAndLosesNothing(t *testing.T) {
	report, err := Read(versionOne)
	require.OK(t, err)
	rewritten := documentAt(t, writeTo(t, t.TempDir(), report).json)
	delete(rewritten, "stamp")
	if diff := cmp.Diff(documentAt(t, versionOne), rewritten); diff != "" {
		t.Error(diff)
	}
}

func readText(t *testing.T, text string) (*result.Report, error) {
	t.Helper()
	dir := t.TempDir()
	require.OK(t, os.WriteFile(filepath.Join(dir, "report.json"), []byte(text), 0o644))
	return Read(dir)
}

func TestReadTakesAReportAsPowerShellSavesIt(t *testing.T) {
	want, err := Read(versionOne)
	require.OK(t, err)
	crlf := strings.ReplaceAll(contentOf(t, versionOne), "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.OK(t, err)
	for _, text := range []string{utf16, "\ufeff" + crlf} {
		got, err := readText(t, text)
		require.OK(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	whole := contentOf(t, versionOne)
	for text, want := range map[string]string{
		"":                                 "empty",
		whole[:len(whole)/2]:               "truncated",
		whole + whole:                      "more text follows",
		"\n<testsuites/>":                  "not valid JSON at line 2",
		`[1]`:                              "unexpected array",
		`{"kind": "Pod"}`:                  "no schemaVersion",
		`{"schemaVersion": 2, "specs": 7}`: "newer schema version 2",
		`{"schemaVersion": 1, "specs": 7}`: `".specs"`,
		`{"schemaVersion": 1}`:             "not the report of a run",
		strings.Replace(whole, `"blocked"`, `"odd"`, 1):      `unknown state "odd"`,
		strings.Replace(whole, `"is blocked"`, `"fails"`, 1): "twice",
	} {
		if _, err := readText(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "report.json") {
			t.Errorf("want an error with the file's name and %q, got %v", want, err)
		}
	}
}

func TestFindingsJSONIsNeverNull(t *testing.T) {
	for _, findings := range [][]result.Finding{nil, {{ID: "bare"}}} {
		var out strings.Builder
		require.OK(t, WriteFindingsJSON(&out, findings))
		if text := out.String(); strings.Contains(text, "null") || !strings.Contains(text, `"findings": [`) {
			t.Error(text)
		}
	}
}
