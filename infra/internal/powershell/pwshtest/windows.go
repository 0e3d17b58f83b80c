package pwshtest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

//go:embed windows.ps1
var windowsFakes string

// injected is in the message of a failure that FailEachCall asked for.
const injected = "injected failure"

// Windows is a session with fakes. Their state is in $Fake, which tests read and change through Eval.
type Windows struct {
	*Session
	drive string
}

// StartWindows starts a session with the fakes of windows.ps1, and those of the given files.
func StartWindows(t *testing.T, files ...string) *Windows {
	t.Helper()
	w := &Windows{Session: Start(t), drive: t.TempDir()}
	w.Eval(t, signatures())
	w.Eval(t, `$null = New-PSDrive -Name C -PSProvider FileSystem -Root "$input" -Scope Global`, w.drive)
	w.Eval(t, windowsFakes)
	for _, file := range files {
		fakes, err := os.ReadFile(file)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		w.Eval(t, string(fakes))
	}
	w.Reset(t)
	return w
}

// Reset makes the machine new.
func (w *Windows) Reset(t *testing.T) {
	t.Helper()
	entries, err := os.ReadDir(w.drive)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, entry := range entries {
		NewWithT(t).Expect(os.RemoveAll(filepath.Join(w.drive, entry.Name()))).To(Succeed())
	}
	w.Eval(t, "Reset-Fakes")
}

// Want fails the test unless a PowerShell expression has the given value. A list is joined with commas.
func (w *Windows) Want(t *testing.T, expression, value string) {
	t.Helper()
	NewWithT(t).Expect(w.Eval(t, "@("+expression+") -join ','")).To(Equal(value), expression)
}

// Calls returns the calls of programs and of cmdlets other than Get-*, with what they act on, and forgets them.
func (w *Windows) Calls(t *testing.T) []string {
	t.Helper()
	return lines(w.Eval(t, "$Calls; $Calls.Clear()"))
}

// FailEachCall repeats work until it succeeds, and in each attempt fails the first call that has not failed yet.
// It returns the calls that failed. An error that is swallowed, or any other error, fails the test.
func (w *Windows) FailEachCall(t *testing.T, work func() error) []string {
	t.Helper()
	w.Eval(t, "$global:Failed = New-Object Collections.Generic.List[string]")
	for failures := 0; ; failures++ {
		w.Eval(t, "$global:MayFail = $true")
		err := work()
		if err != nil && strings.Contains(err.Error(), injected) {
			continue
		}
		failed := lines(w.Eval(t, "$Failed; $global:MayFail = $false"))
		NewWithT(t).Expect(err).NotTo(HaveOccurred(), "after failures of %q", failed)
		NewWithT(t).Expect(failed).To(HaveLen(failures), "each failure is reported")
		return failed
	}
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// State returns every value of $Fake, and the content of every file under its Windows path.
func (w *Windows) State(t *testing.T) map[string]string {
	t.Helper()
	var values map[string]json.RawMessage
	NewWithT(t).Expect(json.Unmarshal([]byte(w.Eval(t, "ConvertTo-Json $Fake -Depth 8 -Compress")), &values)).To(Succeed())
	state := map[string]string{}
	for key, raw := range values {
		// Decoding sorts the keys, which a hashtable has in no order.
		var value any
		NewWithT(t).Expect(json.Unmarshal(raw, &value)).To(Succeed())
		state["$Fake."+key] = fmt.Sprint(value)
	}
	err := filepath.WalkDir(w.drive, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		if entry.Type().IsRegular() {
			content, err = os.ReadFile(path)
		}
		state["C:"+strings.ReplaceAll(strings.TrimPrefix(path, w.drive), "/", `\`)] = string(content)
		return err
	})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return state
}

// WantState fails the test unless the machine is as it was when State was called.
func (w *Windows) WantState(t *testing.T, when string, want map[string]string) {
	t.Helper()
	NewWithT(t).Expect(w.State(t)).To(BeComparableTo(want), when)
}
