package builder

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// tunnelFile holds the command with which a user reaches the API server on a Linux VM.
const tunnelFile = "tunnel.txt"

// Directions says how a user reaches the cluster after this process has ended: by a kubeconfig,
// which on a VM works only while the tunnel command runs.
func (p *Provider) Directions() (kubeconfig, tunnel string) {
	// Only a cluster on a VM has the file.
	text, _ := os.ReadFile(filepath.Join(p.dir, tunnelFile))
	return filepath.Join(p.dir, kubeconfigFile), strings.TrimSpace(string(text))
}

var bareArgument = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// commandLine quotes for the shell that the user most likely has: PowerShell on Windows, else a POSIX one.
func commandLine(args []string) string {
	if runtime.GOOS != "windows" {
		return shellescape.QuoteCommand(args)
	}
	quoted := make([]string, len(args))
	for i, arg := range args {
		if quoted[i] = arg; !bareArgument.MatchString(arg) {
			// ssh reads single quotes in an option as it does double ones, which Windows PowerShell would drop.
			quoted[i] = "'" + strings.NewReplacer(`'`, `''`, `"`, `''`).Replace(arg) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
