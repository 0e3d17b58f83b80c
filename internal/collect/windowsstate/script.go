package windowsstate

import (
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/hns"
)

//go:embed state.ps1
var script string

// The script travels in the environment, because hcsshim starts a HostProcess command through cmd.exe, which takes
// 8,191 characters.
const (
	scriptVariable = "STATE_SCRIPT"
	loader         = "& ([scriptblock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($env:" + scriptVariable + "))))"
)

// container runs the script in the node's own PowerShell. Encoded, it is safe from quoting and from the kubelet's $(NAME).
func container(image string) (corev1.Container, error) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(loader))
	return corev1.Container{
		Name: "main", Image: image,
		Command: []string{
			`C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe`, "-NoProfile", "-NonInteractive",
			"-EncodedCommand", base64.StdEncoding.EncodeToString(wide),
		},
		Env: []corev1.EnvVar{{Name: scriptVariable, Value: base64.StdEncoding.EncodeToString([]byte(script))}},
	}, err
}

// parse puts the script's parts together. It returns false if the output has none.
func parse(node, output string) (state hns.State, ok bool) {
	var complete []hns.Part
	var problems []string
	for line := range strings.Lines(output) {
		encoded, isPart := strings.CutPrefix(strings.TrimSpace(line), "state ")
		if !isPart {
			continue
		}
		ok, state.Complete, state.Problems = true, nil, nil
		if err := decodePart(encoded, &state); err != nil {
			problems = append(problems, fmt.Sprintf("a part of the script's output could not be read: %v", err))
			continue
		}
		complete, problems = append(complete, state.Complete...), append(problems, state.Problems...)
	}
	state.Node, state.Complete, state.Problems = node, complete, problems
	return state, ok
}

func decodePart(encoded string, state *hns.State) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return err
	}
	err = json.Unmarshal(data, state)
	// Policies of other types use the same names for other things: a NAT policy's Protocol is a word.
	if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is && strings.Contains(mismatch.Field, "Policies.") {
		return nil
	}
	return err
}
