//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

// makeE2E runs the real Makefile in a folder where nothing is built, and where the command prints its arguments.
func makeE2E(t *testing.T, env []string, args ...string) (string, error) {
	t.Helper()
	dir := t.TempDir()
	root, _ := filepath.Abs("../..")
	setUp := exec.Command("sh", "-ec", `cp -r "$0/Makefile" "$0/hack" .; mkdir bin fake
		printf '#!/bin/sh\nprintf "<%%s>" "$@"\n' >bin/e2e.test; printf '#!/bin/sh\n' >fake/go; chmod +x bin/* fake/*`, root)
	setUp.Dir = dir
	output, err := setUp.CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", output)
	cmd := exec.Command("make", append([]string{"e2e"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(env, "PATH="+dir+"/fake:"+os.Getenv("PATH"))
	output, err = cmd.CombinedOutput()
	return string(output), err
}

func TestMakeE2EChoosesTheCluster(t *testing.T) {
	g := NewWithT(t)
	for _, test := range []struct {
		env, args []string
		want      string
	}{
		{nil, []string{"FOCUS=windows"}, "<--create-cluster><lab><--focus><windows>"},
		{nil, []string{"KUBECONFIG=my config", "PROFILE=extended"}, "<existing><--kubeconfig><my config><--profile><extended>"},
		{[]string{"KUBECONFIG=/prod"}, []string{"PROVIDER=lab", "ARTIFACTS=out"}, "<lab><--report-dir><out>"},
		{nil, []string{`SKIP=pod's name$|"a" $(b) ` + "`c`"}, `<--skip><pod's name$|"a" $(b) ` + "`c`>"},
	} {
		output, err := makeE2E(t, test.env, test.args...)
		g.Expect(err).NotTo(HaveOccurred(), "%+v", test.args)
		// The output is no terminal.
		g.Expect(output).To(HaveSuffix(test.want+"<--ginkgo.no-color>"), "%+v", test.args)
	}
}

func TestMakeE2EStopsWhenOnlyTheEnvironmentNamesACluster(t *testing.T) {
	g := NewWithT(t)
	for _, variable := range []string{"KUBECONFIG=/prod", "JOB_NAME=periodic"} {
		output, err := makeE2E(t, []string{variable})
		g.Expect(err).To(HaveOccurred(), variable)
		g.Expect(output).NotTo(ContainSubstring("<--create-cluster>"), variable)
		g.Expect(output).To(ContainSubstring("PROVIDER=existing"), variable)
		g.Expect(output).To(ContainSubstring("PROVIDER=lab"), variable)
	}
}
