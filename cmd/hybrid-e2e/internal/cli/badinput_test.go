package cli

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func bundleHolding(t *testing.T, snapshot string) string {
	g := NewWithT(t)
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, file := range [][2]string{{"manifest.json", `{"kind":"hybrid-e2e-bundle","schemaVersion":1}`}, {"snapshot.json", snapshot}} {
		g.Expect(archive.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})).To(Succeed())
		_, err := archive.Write([]byte(file[1]))
		g.Expect(err).To(Succeed())
	}
	g.Expect(errors.Join(archive.Close(), zipped.Close())).To(Succeed())
	return fileHolding(t, packed.String())
}

func TestInputPastALimitIsRefused(t *testing.T) {
	g := NewWithT(t)
	aliases := "[&a " + strings.Repeat("x", 100_000) + strings.Repeat(",*a", 6300) + "]"
	pod := fileHolding(t, "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: "+aliases)
	report := fileHolding(t, `{"schemaVersion":1,"verdict":"pass","specs":[{"name":"a","state":"passed","paths":[`+strings.Repeat("{},", 900_000)+`{}]}]}`)
	var rules strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&rules, "- {id: r%d, match: [failed], cause: c, fix: f}\n", i)
	}
	for name, args := range map[string][]string{
		"aliases in a paste":         {"explain", pod},
		"aliases in a kubeconfig":    {"doctor", "--kubeconfig", pod},
		"aliases in a run's":         {"run", "--dry-run", "--kubeconfig", pod},
		"aliases in a configuration": {"up", "--dry-run", "--config", fileHolding(t, "apiVersion: hybrid-e2e/v1\nprovider: hyperv\nimages: {load: "+aliases+"}")},
		"aliases in rules":           {"explain", "--rules", fileHolding(t, "errors: "+aliases), fileHolding(t, "a log")},
		"too many rules":             {"explain", "--rules", fileHolding(t, "rules:\n"+rules.String()), fileHolding(t, "a log")},
		"nested lists":               {"explain", fileHolding(t, strings.Repeat(`{"apiVersion":"v1","kind":"List","items":[`, 4000)+strings.Repeat("]}", 4000))},
		"objects in a bundle":        {"explain", bundleHolding(t, `{"pods":[`+strings.Repeat("{},", 300_000)+`{}]}`)},
		"paths in a report":          {"compare", report, report},
		"paths in a pasted report":   {"explain", report},
	} {
		status, output := runCommandLine(t, args...)
		g.Expect(status).To(Equal(2), name)
		g.Expect(output).To(ContainSubstring("over the limit"), name)
		g.Expect(len(output)).To(BeNumerically("<=", 1000), name)
	}
}

func TestKubeconfigErrorsNameTheCauseAndNoCredential(t *testing.T) {
	g := NewWithT(t)
	const secret = "plantedvalue"
	working := kubeconfigText("https://127.0.0.1:1")
	for want, text := range map[string]string{
		`the name "u" is in one list twice`: working + "users: [{name: u, user: {token: " + secret + "}}, {name: u}]",
		"socks://127.0.0.1:1":               strings.Replace(working, "    server:", "    proxy-url: socks://me:"+secret+"@127.0.0.1:1\n    server:", 1),
		"https://127.0.0.1:1":               kubeconfigText("https://me:" + secret + "@127.0.0.1:1"),
		"127.0.0.1:x":                       kubeconfigText("https://me:" + secret + "@127.0.0.1:x"),
		"Markdown's fences":                 "```\n" + working + "```",
		"not valid base64":                  working + "users: [{name: u, user: {client-key-data: " + secret + "!}}]",
		`holds a "Pod"`:                     "apiVersion: v1\nkind: Pod\ndata: " + secret,
		`--context with one of ["test"]`:    strings.Replace(working, "current-context: test\n", "", 1),
	} {
		for _, command := range [][]string{{"doctor"}, {"run", "--dry-run"}} {
			status, output := runCommandLine(t, append(command, "--kubeconfig", fileHolding(t, text))...)
			g.Expect(status).NotTo(Equal(0), "%+v", command)
			g.Expect(output).NotTo(ContainSubstring(secret), "%+v", command)
			g.Expect(output).To(ContainSubstring(want), "%+v", command)
		}
	}
}

func TestASecretOfAnObjectIsAlsoRemovedFromMessages(t *testing.T) {
	g := NewWithT(t)
	const secret, pod = "plantedinapod", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, env: [{name: DB_PASSWORD, value: plantedinapod}]}]}\n"
	// The second line is cut short in the middle of the secret.
	log := "Failed to create pod sandbox: login " + secret + " refused\n"
	for padding := 250; padding < 700; padding += 7 {
		log += "Failed to create pod sandbox: " + strings.Repeat("x", padding) + " " + secret + " refused\n"
	}
	for _, format := range []string{"text", "json"} {
		_, output := runCommandLine(t, "explain", "--output", format, fileHolding(t, log), fileHolding(t, pod))
		g.Expect(output).NotTo(ContainSubstring("planted"), format)
		g.Expect(output).To(ContainSubstring("refused"), format)
	}
}

func TestARefusedRunLeavesNoEarlierPass(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	status, output := runCommandLine(t, "run", "--report-dir", dir, "--focus", "(")
	junit, err := os.ReadFile(filepath.Join(dir, "junit_01.xml"))
	g.Expect(status).To(Equal(2), "%s", output)
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	g.Expect(string(junit)).NotTo(ContainSubstring(`failures="0" errors="0"`))
}
