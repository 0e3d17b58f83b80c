package azure

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
	"github.com/hybrid-e2e/hybrid-e2e/infra/windowsnode"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

const (
	// commandName is that of the one Run Command on each VM, which every script replaces.
	commandName = "hybrid-e2e"
	// commandLimit is the longest that Azure waits for a script.
	commandLimit = 90 * time.Minute
	// maxStalePolls is how often the result may still be that of the script before.
	maxStalePolls = 15
)

//go:embed run-command.ps1
var commandScript string

// runCommand reaches a Windows VM through a managed Run Command.
//
// Any reader of the subscription can see a command's script, and the VM's agent puts even a protected
// parameter on a command line. So the script holds the request encrypted, and the protected parameter
// only its one-time key: neither place has a secret of the cluster.
type runCommand struct {
	platform *platform
	session  *session
	vm       string
}

var _ windowsnode.Restarter = (*runCommand)(nil)

func (r *runCommand) Send(ctx context.Context, request string) (string, error) {
	key, mark := rand.Text(), "run-"+rand.Text()
	sealed, err := seal(key, request+" "+powershell.Runner)
	if err != nil {
		return "", err
	}
	limit := commandLimit
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)+time.Second)
	}
	p := r.platform
	err = complete(ctx, r.session, func() (*runtime.Poller[armcompute.VirtualMachineRunCommandsClientCreateOrUpdateResponse], error) {
		return r.session.commands.BeginCreateOrUpdate(ctx, p.group(), r.vm, commandName, armcompute.VirtualMachineRunCommand{
			Location: &p.cfg.Azure.Location, Tags: p.tags(),
			Properties: &armcompute.VirtualMachineRunCommandProperties{
				Source: &armcompute.VirtualMachineRunCommandScriptSource{
					Script: new(strings.NewReplacer("SEALED", sealed, "RUN-MARK", mark).Replace(commandScript)),
				},
				ProtectedParameters: []*armcompute.RunCommandInputParameter{{Name: new("Key"), Value: &key}},
				TimeoutInSeconds:    new(int32(limit.Seconds())),
			},
		}, nil)
	})
	if err != nil {
		return "", explain(err)
	}
	return r.awaitOutput(ctx, mark)
}

// awaitOutput returns the output that ends in mark. The command's status can lag behind its operation.
func (r *runCommand) awaitOutput(ctx context.Context, mark string) (output string, err error) {
	stalePolls := 0
	err = retry.Until(ctx, r.session.pause, func() error {
		command, err := r.session.commands.GetByVirtualMachine(ctx, r.platform.group(), r.vm, commandName,
			&armcompute.VirtualMachineRunCommandsClientGetByVirtualMachineOptions{Expand: new("instanceView")})
		if err != nil {
			return retry.Permanent(explain(err))
		}
		view := value(value(command.Properties).InstanceView)
		if printed, _, ended := strings.Cut(value(view.Output), mark); ended {
			output = printed + value(view.Error)
			return nil
		}
		state := value(view.ExecutionState)
		err = fmt.Errorf("Run Command is in the state %q, with no result of this script: %q", state, strings.TrimSpace(value(view.ExecutionMessage)+" "+value(view.Error)))
		if state != armcompute.ExecutionStatePending && state != armcompute.ExecutionStateRunning {
			if stalePolls++; stalePolls > maxStalePolls {
				return retry.Permanent(err)
			}
		}
		return err
	})
	return output, err
}

func (r *runCommand) Restart(ctx context.Context) error {
	return explain(complete(ctx, r.session, func() (*runtime.Poller[armcompute.VirtualMachinesClientRestartResponse], error) {
		return r.session.machines.BeginRestart(ctx, r.platform.group(), r.vm, nil)
	}))
}

// seal uses CBC because Windows PowerShell has no GCM. Whoever could change the text could change the script around it.
func seal(key, text string) (string, error) {
	digest := sha256.Sum256([]byte(key))
	block, err := aes.NewCipher(digest[:])
	if err != nil {
		return "", fmt.Errorf("encrypting a request: %w", err)
	}
	padding := aes.BlockSize - len(text)%aes.BlockSize
	padded := append([]byte(text), bytes.Repeat([]byte{byte(padding)}, padding)...)
	vector := make([]byte, aes.BlockSize)
	rand.Read(vector)
	cipher.NewCBCEncrypter(block, vector).CryptBlocks(padded, padded)
	return base64.StdEncoding.EncodeToString(append(vector, padded...)), nil
}
