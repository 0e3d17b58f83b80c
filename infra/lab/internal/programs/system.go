package programs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

// SystemPath is searched after PATH, since a user's PATH often lacks the sbin folders.
const SystemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// systemPackage is a program that only the system's packages supply.
type systemPackage struct{ program, pkg string }

func systemPackages(shape layout.Shape) []systemPackage {
	// The portmap plugin runs iptables, and the policy engines ipset too.
	needed := []systemPackage{{"nft", "nftables"}, {"busybox", "busybox"}, {"iptables", "iptables"}, {"ipset", "ipset"}}
	if shape.HasCalico() {
		needed = append(needed, systemPackage{"conntrack", "conntrack"})
	}
	return needed
}

// FindSystem returns the path of one of the system's programs.
func FindSystem(name string) (string, error) {
	for _, folder := range filepath.SplitList(SystemPath) {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(name)
}

// AsRoot returns a command that runs as root, through sudo if need be.
func AsRoot(ctx context.Context, args ...string) (*exec.Cmd, error) {
	if os.Geteuid() != 0 {
		if _, err := exec.LookPath("sudo"); err != nil {
			return nil, fmt.Errorf("the lab needs root to run %s, and sudo is not on PATH: install sudo, or run as root", filepath.Base(args[0]))
		}
		args = append([]string{"sudo", "--prompt", "The lab needs root. Password for %p: ", "--"}, args...)
	}
	return exec.CommandContext(ctx, args[0], args[1:]...), nil
}

// InstallSystem installs the system's packages that the lab needs, where they are missing.
func (c Cache) InstallSystem(ctx context.Context, shape layout.Shape) error {
	var missing []string
	for _, needed := range systemPackages(shape) {
		if _, err := FindSystem(needed.program); err != nil {
			missing = append(missing, needed.pkg)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	names := strings.Join(missing, " and ")
	apt, err := FindSystem("apt-get")
	if err != nil {
		return fmt.Errorf("the lab needs %s: install them with the system's package manager, and try again", names)
	}
	// A new machine has no lists. If only some source fails, the install may still work.
	_ = c.stepAsRoot(ctx, "updating the system's package lists", apt, "update")
	install := []string{"env", "DEBIAN_FRONTEND=noninteractive", apt, "install", "--yes", "--no-install-recommends"}
	if err := c.stepAsRoot(ctx, "installing the system's "+names, append(install, missing...)...); err != nil {
		return fmt.Errorf("%w\nInstall %s yourself, and try again", err, names)
	}
	return nil
}

func (c Cache) stepAsRoot(ctx context.Context, what string, args ...string) error {
	cmd, err := AsRoot(ctx, args...)
	if err != nil {
		return err
	}
	return c.step(what, cmd)
}
