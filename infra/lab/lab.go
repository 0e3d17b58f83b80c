// Package lab is the embedded provider: a real Kubernetes cluster in the namespaces of one Linux machine.
// Its Windows nodes are Linux stand-ins, so it proves the harness and says nothing about Windows.
//
// The lab starts its own processes from a copy of the running program. Importing this package is all that takes,
// in a test binary too.
package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/control"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

// DirVariable names the environment variable that chooses where the lab keeps its state. Each folder has a lab of its own.
const DirVariable = "HYBRID_E2E_LAB_DIR"

// Lab is the lab of this user, or of DirVariable.
type Lab struct {
	options Options
	saying  sync.Mutex
}

var _ infra.Provider = (*Lab)(nil)

// New returns a handle. It checks and changes nothing.
func New(options Options) *Lab { return &Lab{options: options} }

// Kubeconfig returns the path of a kubeconfig that works from this machine.
func (l *Lab) Kubeconfig(ctx context.Context) (string, error) {
	dir, err := running(ctx)
	return dir.Kubeconfig(), err
}

// Streams are the standard streams of a program. A file is handed to the program as it is.
type Streams = control.Streams

// Exec runs one of this machine's programs, as root, in the network of a node, "outside" or "control-plane".
// It returns the program's exit status.
func (l *Lab) Exec(ctx context.Context, host string, args []string, streams Streams) (int, error) {
	dir, err := running(ctx)
	if err != nil {
		return 0, err
	}
	return execIn(ctx, dir, host, args, streams)
}

func execIn(ctx context.Context, dir layout.Dir, host string, args []string, streams Streams) (int, error) {
	shape, err := dir.Shape()
	if err != nil {
		return 0, err
	}
	if _, ok := shape.Node(host); !ok && host != layout.Outside && host != layout.ControlPlane {
		var names string
		for _, node := range shape.Nodes() {
			names += node.Name + ", "
		}
		return 0, exit.Usage(fmt.Errorf("the lab has no node %q: choose from %s%s and %s", host, names, layout.Outside, layout.ControlPlane))
	}
	// Without a working directory, the program starts in the root.
	workingDir, _ := os.Getwd()
	env := append(os.Environ(), "PATH="+os.Getenv("PATH")+":"+programs.SystemPath+":"+filepath.Dir(dir.Self()))
	reply, err := control.Call(ctx, dir, control.Request{Verb: control.Exec, Host: host, Args: args, Env: env, Dir: workingDir}, streams)
	return reply.Status, err
}

func (l *Lab) say(format string, args ...any) {
	if l.options.Progress != nil {
		l.saying.Lock()
		defer l.saying.Unlock()
		fmt.Fprintf(l.options.Progress, "lab: "+format+"\n", args...)
	}
}

func checkSystem(system string) error {
	const existing = "or test a cluster of your own with 'hybrid-e2e run --kubeconfig FILE'"
	switch system {
	case "linux":
		return nil
	case "windows":
		return errors.New("the lab needs a Linux kernel: run it inside WSL2 (https://learn.microsoft.com/windows/wsl/install), " + existing)
	}
	return errors.New("the lab needs a Linux kernel: run it inside a Lima virtual machine (https://lima-vm.io), " + existing)
}

func cacheDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding a folder for the lab: %w", err)
	}
	return filepath.Join(cache, "hybrid-e2e"), nil
}

// stateDir is a folder inside the chosen one, so that removing it can never take a user's files.
func stateDir() (layout.Dir, error) {
	if err := checkSystem(runtime.GOOS); err != nil {
		return "", err
	}
	parent, err := os.Getenv(DirVariable), error(nil)
	if parent == "" {
		if parent, err = cacheDir(); err != nil {
			return "", err
		}
	}
	if parent, err = filepath.Abs(parent); err != nil {
		return "", fmt.Errorf("finding %s: %w", DirVariable, err)
	}
	return layout.Dir(filepath.Join(resolved(parent), layout.SelfName)), nil
}

// resolved follows the links in as much of a path as exists, since the lab's processes and cgroups are known by its path.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// running returns the folder of a lab that is ready and answers.
func running(ctx context.Context) (layout.Dir, error) {
	dir, err := stateDir()
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(dir.Kubeconfig()); err != nil {
		return "", control.ErrDown
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	if _, err := control.Call(ctx, dir, control.Request{Verb: control.Ping}, Streams{}); err != nil {
		return "", err
	}
	return dir, nil
}
