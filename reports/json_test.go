package reports

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/encoding/unicode"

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
	NewWithT(t).Expect(err).To(Succeed())
	return schema
}

func documentAt(t *testing.T, path string) map[string]any {
	t.Helper()
	var document map[string]any
	NewWithT(t).Expect(json.Unmarshal([]byte(contentOf(t, path)), &document)).To(Succeed())
	return document
}

func TestAReportWrittenInPiecesIsTheSameJSON(t *testing.T) {
	g := NewWithT(t)
	for _, report := range []*result.Report{sample.Cut(2, sample.Hostile+"\n  \"specs\": ["), {Specs: []result.Spec{{}}}, {Specs: []result.Spec{}}} {
		var whole, pieces strings.Builder
		g.Expect(WriteJSON(&whole, report)).To(Succeed())
		g.Expect(WriteJSON(&pieces, report)).To(Succeed())
		g.Expect(pieces.String()).To(BeComparableTo(whole.String()))
	}
}

func TestWrittenReportsFitTheSchema(t *testing.T) {
	g := NewWithT(t)
	schema := publishedSchema(t)
	bare := &result.Report{
		Verdict:  result.VerdictError,
		Specs:    []result.Spec{{Name: "set-up", State: result.Failed, Seconds: math.NaN()}},
		Findings: []result.Finding{{Severity: result.SeverityInfo, Confidence: result.Possible}},
	}
	for _, report := range []*result.Report{sample.Healthy(2), sample.Cut(2, sample.Hostile), bare, {Verdict: result.VerdictError}} {
		g.Expect(schema.Validate(documentAt(t, writeTo(t, t.TempDir(), report).json))).To(Succeed())
	}
	wrong := documentAt(t, versionOne)
	g.Expect(schema.Validate(wrong)).To(Succeed())
	wrong["findings"] = nil
	g.Expect(schema.Validate(wrong)).To(HaveOccurred(), "the schema accepts a null array")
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
	g := NewWithT(t)
	report, err := Read(versionOne)
	g.Expect(err).To(Succeed())
	rewritten := documentAt(t, writeTo(t, t.TempDir(), report).json)
	delete(rewritten, "stamp")
	g.Expect(rewritten).To(BeComparableTo(documentAt(t, versionOne)))
}

func readText(t *testing.T, text string) (*result.Report, error) {
	t.Helper()
	dir := t.TempDir()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "report.json"), []byte(text), 0o644)).To(Succeed())
	return Read(dir)
}

func TestReadTakesAReportAsPowerShellSavesIt(t *testing.T) {
	g := NewWithT(t)
	want, err := Read(versionOne)
	g.Expect(err).To(Succeed())
	crlf := strings.ReplaceAll(contentOf(t, versionOne), "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	g.Expect(err).To(Succeed())
	for _, text := range []string{utf16, "\ufeff" + crlf} {
		got, err := readText(t, text)
		g.Expect(err).To(Succeed())
		g.Expect(got).To(BeComparableTo(want))
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	g := NewWithT(t)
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
		_, err := readText(t, text)
		g.Expect(err).To(HaveOccurred())
		g.Expect(err.Error()).To(ContainSubstring(want))
		g.Expect(err.Error()).To(ContainSubstring("report.json"))
	}
}

func TestFindingsJSONIsNeverNull(t *testing.T) {
	g := NewWithT(t)
	for _, findings := range [][]result.Finding{nil, {{ID: "bare"}}} {
		var out strings.Builder
		g.Expect(WriteFindingsJSON(&out, findings)).To(Succeed())
		text := out.String()
		g.Expect(text).NotTo(ContainSubstring("null"))
		g.Expect(text).To(ContainSubstring(`"findings": [`))
	}
}
