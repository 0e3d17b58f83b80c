// Package programs gets the programs that the lab runs, at pinned versions, and keeps them in a cache.
package programs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

// The versions that image tags show.
const (
	KubernetesVersion     = "1.34.3"
	CoreDNSVersion        = "1.8.4"
	TraefikVersion        = "3.7.1"
	MetalLBVersion        = "v0.16.2"
	DefaultFlannelVersion = "v0.28.11"
	// CalicoVersion is the release whose commit module/calico/go.mod.txt requires.
	CalicoVersion = "v3.31.0"
)

// Cache is a folder of programs that labs share.
type Cache struct {
	Dir string
	// Say shows progress. It is called from several goroutines.
	Say func(format string, args ...any)
}

// Install gets whatever the cache lacks, and puts all programs, the running one too, in the lab's folder.
func (c Cache) Install(ctx context.Context, dir layout.Dir, shape layout.Shape) error {
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return fmt.Errorf("making the cache of programs: %w", err)
	}
	lock := flock.New(filepath.Join(c.Dir, "lock"))
	if free, _ := lock.TryLock(); !free {
		c.Say("waiting for another lab to finish with %s", c.Dir)
		if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
			return fmt.Errorf("locking the cache of programs: %w", err)
		}
	}
	defer lock.Close()

	var packaged, compiled, definitions map[string]string
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { packaged, err = c.condaFiles(ctx); return err })
	group.Go(func() (err error) { compiled, err = c.goFiles(ctx, shape); return err })
	group.Go(func() (err error) { definitions, err = c.gatewayFiles(ctx); return err })
	if err := group.Wait(); err != nil {
		return err
	}
	for _, files := range []map[string]string{packaged, compiled, definitions} {
		for name, source := range files {
			if err := place(source, filepath.Join(dir.Programs(), name), os.Link); err != nil {
				return err
			}
		}
	}
	return InstallSelf(dir)
}

// InstallSelf copies the running program into the lab's folder, since the lab outlives the next build or the end of `go test`.
func InstallSelf(dir layout.Dir) error {
	// The old copy may be running, and then cannot be written to.
	if err := os.RemoveAll(dir.Self()); err != nil {
		return err
	}
	return place("/proc/self/exe", dir.Self(), nil)
}

// place links or copies source to target, which containers of any user must be able to run.
func place(source, target string, link func(source, target string) error) error {
	folder := filepath.Dir(target)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	if link == nil || link(source, target) != nil {
		if err := copyFile(source, target); err != nil {
			return fmt.Errorf("copying %s into the lab: %w", source, err)
		}
	}
	for _, path := range []string{filepath.Dir(folder), folder, target} {
		if err := os.Chmod(path, 0o755); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(source, target string) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(target)
	if err != nil {
		return err
	}
	defer out.Close()
	if _, err := io.Copy(out, in); err != nil {
		return err
	}
	return out.Close()
}

// step runs a slow command, and says now and then that it is still at work.
func (c Cache) step(what string, cmd *exec.Cmd) error {
	c.Say("%s", what)
	started, done := time.Now(), make(chan struct{})
	defer close(done)
	go func() {
		for tick := time.Tick(30 * time.Second); ; {
			select {
			case <-tick:
				c.Say("still %s (%s)", what, time.Since(started).Round(time.Second))
			case <-done:
				return
			}
		}
	}()
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		return fmt.Errorf("%s: %s: %w\n%s", what, cmd, err, strings.Join(lines[max(0, len(lines)-20):], "\n"))
	}
	return nil
}

// versioned names a folder of the cache after what pins its contents.
func (c Cache) versioned(kind string, pins ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(pins, "\x00")))
	return filepath.Join(c.Dir, fmt.Sprintf("%s-%x", kind, sum[:6]))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
