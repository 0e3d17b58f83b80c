package diagnose

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// A call is what the stand-in for kubectl was given.
type call struct {
	Args  []string
	Stdin string
}

const callsVariable = "DIAGNOSE_TEST_CALLS"

// TestMain lets the test's own program stand in for kubectl. It records each call, and answers "get" from a file.
func TestMain(m *testing.M) {
	folder := os.Getenv(callsVariable)
	if folder == "" {
		os.Exit(m.Run())
	}
	c := call{Args: os.Args[1:]}
	if slices.Contains(c.Args, "-f") {
		var stdin json.RawMessage
		if json.NewDecoder(os.Stdin).Decode(&stdin) != nil {
			os.Exit(1)
		}
		c.Stdin = string(stdin)
	}
	log, err := os.OpenFile(filepath.Join(folder, "calls"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil || json.NewEncoder(log).Encode(c) != nil {
		os.Exit(1)
	}
	if answer, err := os.ReadFile(filepath.Join(folder, "answer")); err == nil && c.Args[0] == "get" {
		_, _ = os.Stdout.Write(answer)
	}
}

// paste runs a script in a real shell, and returns the calls of kubectl that it made.
func paste(t *testing.T, shell Shell, script, answer string) []call {
	t.Helper()
	g := NewWithT(t)
	folder := t.TempDir()
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, filepath.Join(folder, "kubectl"))
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, "answer"), []byte(answer), 0o600)
	}
	g.Expect(err).NotTo(HaveOccurred())
	command := exec.Command("sh", "-ec", script)
	if shell == PowerShell {
		// Legacy is how Windows PowerShell 5.1 passes arguments.
		command = exec.Command("pwsh", "-NoProfile", "-NonInteractive", "-Command", "$PSNativeCommandArgumentPassing = 'Legacy'\n"+script)
	}
	command.Dir, command.Env = folder, append(os.Environ(), "PATH="+folder+string(os.PathListSeparator)+os.Getenv("PATH"), callsVariable+"="+folder)
	output, err := command.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	g.Expect(output).To(BeEmpty())
	recorded, err := os.ReadFile(filepath.Join(folder, "calls"))
	g.Expect(err).NotTo(HaveOccurred())
	var calls []call
	for line := range strings.Lines(string(recorded)) {
		calls = append(calls, decode[call]([]byte(line)))
	}
	return calls
}

func fixOf(t *testing.T, sample string, shell Shell, place int) string {
	t.Helper()
	s := sampleNamed(t, sample)
	s.Shell = shell
	return Findings(s)[place].Fix
}

func TestFixesMeanTheSameInBothShells(t *testing.T) {
	g := NewWithT(t)
	live := corev1.ConfigMap{Data: map[string]string{"ClusterConfiguration": "controlPlaneEndpoint: \"\"\nkind: ClusterConfiguration\n"}}
	answer, err := json.MarshalIndent(live, "", "    ")
	g.Expect(err).NotTo(HaveOccurred())
	calls := map[Shell][]call{}
	for _, shell := range []Shell{"", PowerShell} {
		calls[shell] = paste(t, shell, strings.Join([]string{
			fixOf(t, "strict affinity is off", shell, 0), fixOf(t, "IPAMConfig is absent", shell, 0), fixOf(t, "Flannel's Linux DaemonSet", shell, 0),
			fixOf(t, "operator lacks", shell, 2), fixOf(t, "guide's install", shell, 1), fixOf(t, "guide's install", shell, 0),
		}, "\n"), string(answer))
		for i, c := range calls[shell] {
			// kubectl takes a patch as YAML unless it begins with a brace.
			if at := slices.Index(c.Args, "--patch") + 1; at > 0 && c.Args[at][0] != '{' {
				patch, err := yaml.YAMLToJSON([]byte(c.Args[at]))
				g.Expect(err).NotTo(HaveOccurred())
				calls[shell][i].Args[at] = string(patch)
			}
		}
	}
	g.Expect(calls[PowerShell]).To(BeComparableTo(calls[""]))
	replaced := slices.IndexFunc(calls[""], func(c call) bool { return c.Args[0] == "replace" })
	got := decode[corev1.ConfigMap]([]byte(calls[""][replaced].Stdin)).Data["ClusterConfiguration"]
	want := "controlPlaneEndpoint: 192.0.2.10:6443\nkind: ClusterConfiguration\n"
	g.Expect(got).To(Equal(want), "ClusterConfiguration became %q, want %q", got, want)
}

func TestNamesStayTextInAFix(t *testing.T) {
	g := NewWithT(t)
	const name = "a b';touch x;$(touch y)`touch z`\u2019;\n#"
	for _, shell := range []Shell{"", PowerShell} {
		s := sampleNamed(t, "policy Local with only")
		s.Shell, s.Context, s.PinContext = shell, "--"+name, true
		s.Services[0].Name, s.EndpointSlices[0].Labels["kubernetes.io/service-name"] = name, name
		calls := paste(t, shell, Findings(s)[0].Fix, "")
		want := []string{"--context", "--" + name, "patch", "service/" + name}
		g.Expect(calls).To(HaveLen(1))
		g.Expect(calls[0].Args[:4]).To(HaveExactElements(want))
	}
}
