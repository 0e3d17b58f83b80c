package powershell_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell/pwshtest"
)

const repository = "../../.."

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func TestEveryScriptIsValidInWindowsPowerShell(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	session := pwshtest.Start(t)
	session.Eval(t, `
		$global:Newer, $global:Aliases = @{}, @{}
		foreach ($line in "$input".Trim().Split("`+"`"+`n") -notlike '#*') { $name, $parameters = $line.Trim().Split(' '); $Newer[$name] = $parameters }
		foreach ($alias in Get-Alias) { $Aliases[$alias.Name] = $alias.Definition }`, read(t, "testdata/newer-than-5.1.txt"))
	checker := read(t, "testdata/Find-NewerSyntax.ps1")

	for script, want := range map[string]string{
		`$a = $b ? 1 : 2`:                     "operator ?",
		`$a = $b ?? 1`:                        "operator ??",
		`$a ??= 1`:                            "operator ??=",
		`${a}?.Length`:                        "operator ?.",
		`"$($b ?? 1)"`:                        "operator ??",
		`a && b`:                              "operator &&",
		`a || b`:                              "operator ||",
		`a &`:                                 "for a job",
		"a\n  | b":                            "begins a line",
		"\"`e[0m\"":                           "escape",
		"\"`u{41}\"":                          "escape",
		`0b101`:                               "number",
		`5ul`:                                 "number",
		`[uint]5`:                             "type",
		`function f { end {} clean {} }`:      "clean block",
		`if ($IsWindows) {}`:                  "variable",
		`[Convert]::ToHexString($b)`:          "member",
		`Test-Json '{}'`:                      "cmdlet Test-Json",
		`1 | % -Parallel { 1 }`:               "ForEach-Object -Parallel",
		`ConvertFrom-Json $a -AsHash`:         "ConvertFrom-Json -AsHashtable",
		`Join-Path a b c`:                     "AdditionalChildPath",
		`Set-Content a b -Encoding utf8NoBOM`: "encoding",
		`#Requires -Version 7`:                "#Requires",
		"'a \u2013 b'":                        "ASCII",
		`if (`:                                "line 1",
	} {
		g.Expect(session.Eval(t, checker, script)).To(ContainSubstring(want))
	}

	checked := 0
	err := filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && isNotSource(path):
			return filepath.SkipDir
		case filepath.Ext(path) == ".ps1":
			checked++
			g.Expect(session.Eval(t, checker, read(t, path))).To(BeEmpty(), path)
		}
		return nil
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(checked).To(BeNumerically(">=", 10))
}

// isNotSource tells the folders of tools and output, which may hold PowerShell's own scripts.
func isNotSource(path string) bool {
	name, _ := filepath.Rel(repository, path)
	hidden := name != "." && name != ".ci" && name != ".github" && strings.HasPrefix(name, ".") && name == filepath.Base(name)
	return hidden || name == "bin" || name == "dist" || strings.HasPrefix(name, "_")
}
