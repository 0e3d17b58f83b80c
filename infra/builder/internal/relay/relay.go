// Package relay lets kind's library use the Docker engine of another machine when this one has no Docker at all.
// The library can only run a program named docker. So this program is given that name, and passes its arguments on over SSH.
// Docker's own ssh:// hosts would need its client here, and kind's library on the VM a Linux build of this program.
package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

// loginVariable holds the login as JSON. It names a key's file, never the key.
const loginVariable = "HYBRID_E2E_DOCKER_RELAY"

// dropProxyVariable is set where the nodes cannot reach this machine's proxy.
const dropProxyVariable = "HYBRID_E2E_DOCKER_RELAY_DROP_PROXY"

var proxySetting = regexp.MustCompile(`^(?i:https?_proxy|no_proxy)=`)

// sshd drops logins when many come at once, and kind runs one docker for each node.
const loginWait, loginPause = time.Minute, time.Second

// failedStatus is what docker itself exits with when it cannot run a command.
const failedStatus = 125

// This is in init so that it works in any program that links a provider, test binaries included.
func init() {
	if login := os.Getenv(loginVariable); login != "" && strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "docker" {
		os.Exit(pass(login, os.Args[1:]))
	}
}

// Install puts a docker in dir, and returns the environment variables under which it runs on host.
func Install(dir string, host *remote.SSH, keepProxy bool) (map[string]string, error) {
	login, err := json.Marshal(host)
	if err == nil {
		err = installSelf(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("setting up the relay to Docker on %s: %w", host, err)
	}
	return map[string]string{loginVariable: string(login), dropProxyVariable: strconv.FormatBool(!keepProxy), "PATH": dir + string(os.PathListSeparator) + os.Getenv("PATH")}, nil
}

func installSelf(dir string) error {
	self, err := os.Executable()
	if err := errors.Join(err, os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	if runtime.GOOS != "windows" {
		return os.Symlink(self, filepath.Join(dir, "docker"))
	}
	// Windows keeps symbolic links for administrators, and would not let a hard link to a running program be removed.
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "docker.exe"), program, 0o700)
}

func pass(login string, args []string) int {
	var host remote.SSH
	err := json.Unmarshal([]byte(login), &host)
	defer host.Close()
	if err == nil {
		err = retry.For(context.Background(), loginWait, loginPause, func() error {
			err := host.Connect(context.Background())
			if errors.Is(err, remote.ErrHostKey) {
				return retry.Permanent(err)
			}
			return err
		})
	}
	if os.Getenv(dropProxyVariable) == "true" {
		args = withoutProxy(args)
	}
	if err == nil {
		_, err = host.Run(context.Background(), remote.Command{Args: append([]string{"docker"}, args...), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	}
	var failed *remote.Error
	switch {
	case err == nil:
		return 0
	case errors.As(err, &failed) && failed.Status != remote.NoStatus:
		return failed.Status
	default:
		fmt.Fprintln(os.Stderr, err)
		return failedStatus
	}
}

// withoutProxy removes the variables that kind copies into a node, from this machine's environment or Docker's configuration.
func withoutProxy(args []string) (kept []string) {
	for _, arg := range args {
		if last := len(kept) - 1; last >= 0 && kept[last] == "-e" && proxySetting.MatchString(arg) {
			kept = kept[:last]
		} else {
			kept = append(kept, arg)
		}
	}
	return kept
}
