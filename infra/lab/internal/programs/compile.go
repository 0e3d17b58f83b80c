package programs

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

// The module that pins the programs. Its files end in .txt to keep it a part of this module.
var (
	//go:embed module/go.mod.txt
	goMod string
	//go:embed module/go.sum.txt
	goSum string
	//go:embed module/flanneld.go.txt
	flanneldSource string
	//go:embed module/netpol.go.txt
	netpolSource string
)

// Calico has a module of its own, because it builds against an older Kubernetes.
var (
	//go:embed module/calico/go.mod.txt
	calicoMod string
	//go:embed module/calico/go.sum.txt
	calicoSum string
	//go:embed module/calico/ipam.go.txt
	windowsIPAMSource string
)

const calicoModule = "github.com/projectcalico/calico"

func mainModuleFiles() map[string]string {
	return map[string]string{"go.mod": goMod, "go.sum": goSum, "flanneld/main.go": flanneldSource, "netpol/main.go": netpolSource}
}

func calicoBuild() build {
	return build{
		name: "Calico " + CalicoVersion, pins: []string{calicoMod, windowsIPAMSource}, manifest: CalicoManifest,
		module: map[string]string{
			"go.mod": calicoMod, "go.sum": calicoSum, "calico-ipam-windows/main.go": windowsIPAMSource,
			// Calico requires this module, which is not published and which these programs do not import.
			"empty/go.mod": "module " + calicoModule + "/lib/httpmachinery\n",
		},
		packages: []string{calicoModule + "/node/cmd/calico-node", calicoModule + "/cni-plugin/cmd/calico", calicoModule + "/cni-plugin/cmd/install", "./calico-ipam-windows"},
	}
}

// FlannelVersions are those whose checksums are pinned.
var FlannelVersions = []string{"v0.28.4", "v0.28.10", DefaultFlannelVersion}

// FlannelUpgrades returns the versions to which a lab can be upgraded, by changing its DaemonSets' images.
func FlannelUpgrades(shape layout.Shape) []string {
	return FlannelVersions[slices.Index(FlannelVersions, cmp.Or(shape.FlannelVersion, DefaultFlannelVersion))+1:]
}

func flannelBuild(version string) build {
	return build{name: "Flannel " + version, require: FlannelManifest.module + "@" + version, packages: []string{"./flanneld"}, manifest: FlannelManifest}
}

type build struct {
	name string
	// module has the files of the Go module, and pins those that decide the result. Both default to the main one's.
	module map[string]string
	pins   []string
	// require, if set, replaces a requirement of the module.
	require  string
	packages []string
	// manifest, if set, is kept beside the programs.
	manifest Manifest
	// suffix ends the names of its files in a lab that has several versions.
	suffix string
}

// Manifest is a file in a module that the lab compiles.
type Manifest struct{ module, file string }

// The add-ons' own manifests.
var (
	FlannelManifest = Manifest{"github.com/flannel-io/flannel", "Documentation/kube-flannel.yml"}
	CalicoManifest  = Manifest{calicoModule, "manifests/calico-vxlan.yaml"}
	MetalLBManifest = Manifest{"go.universe.tf/metallb", "config/manifests/metallb-native.yaml"}
)

func (m Manifest) installedAs() string { return "share/" + path.Base(m.file) }

// Read returns the manifest from a lab's programs.
func (m Manifest) Read(dir layout.Dir) ([]byte, error) {
	return os.ReadFile(filepath.Join(dir.Programs(), m.installedAs()))
}

// goFiles maps paths among the lab's programs to files compiled from Go modules.
func (c Cache) goFiles(ctx context.Context, shape layout.Shape) (map[string]string, error) {
	builds := []build{
		{name: "containerd", packages: []string{"github.com/containerd/containerd/v2/cmd/containerd", "github.com/containerd/containerd/v2/cmd/containerd-shim-runc-v2"}},
		{name: "MetalLB", packages: []string{"go.universe.tf/metallb/controller", "go.universe.tf/metallb/speaker"}, manifest: MetalLBManifest},
		{name: "agnhost", packages: []string{"k8s.io/kubernetes/test/images/agnhost"}},
	}
	if shape.HasCalico() {
		builds = append(builds, calicoBuild())
	} else {
		builds = append(builds, build{name: "kube-router", packages: []string{"./netpol"}}, flannelBuild(shape.FlannelVersion))
	}
	for _, version := range FlannelUpgrades(shape) {
		upgrade := flannelBuild(version)
		upgrade.suffix = "-" + version
		builds = append(builds, upgrade)
	}
	files := map[string]string{}
	for i, b := range builds {
		if b.module == nil {
			b.module, b.pins = mainModuleFiles(), []string{goMod, flanneldSource, netpolSource}
		}
		output := c.versioned("go", append(b.pins, b.name)...)
		if !exists(output) {
			what := fmt.Sprintf("compiling %s (%d of %d, first time only)", b.name, i+1, len(builds))
			if err := c.compile(ctx, what, b, output); err != nil {
				return nil, err
			}
		}
		for _, pkg := range b.packages {
			files["bin/"+path.Base(pkg)+b.suffix] = filepath.Join(output, path.Base(pkg))
		}
		if b.manifest.file != "" {
			files[b.manifest.installedAs()+b.suffix] = filepath.Join(output, path.Base(b.manifest.file))
		}
	}
	if shape.HasCalico() {
		// The plugin is the IPAM plugin too, under that name. The installer must not hide the system's install.
		files["bin/calico-ipam"], files["bin/calico-install"] = files["bin/calico"], files["bin/install"]
		delete(files, "bin/install")
	}
	return files, nil
}

func (c Cache) compile(ctx context.Context, what string, b build, output string) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("the lab compiles some of its programs, and go is not on PATH: install it from https://go.dev/dl/")
	}
	module := filepath.Join(c.Dir, "module")
	if err := os.RemoveAll(module); err != nil {
		return err
	}
	defer os.RemoveAll(module)
	for name, text := range b.module {
		file := filepath.Join(module, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	goCommand := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Dir = module
		// With the settings that the command itself is built with, client-go comes from Go's build cache.
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-trimpath -buildvcs=false", "GOOS=", "GOARCH=")
		return cmd
	}
	if b.require != "" {
		if text, err := goCommand("mod", "edit", "-require", b.require).CombinedOutput(); err != nil {
			return fmt.Errorf("requiring %s: %w: %s", b.require, err, text)
		}
	}
	built := filepath.Join(module, "bin")
	args := []string{"build", "-mod=mod", "-tags=no_btrfs,no_devmapper,no_zfs", "-ldflags=-s -w", "-o", built + "/"}
	if err := c.step(what, goCommand(append(args, b.packages...)...)); err != nil {
		return err
	}
	if b.manifest.file != "" {
		source, err := goCommand("list", "-mod=mod", "-m", "-f={{.Dir}}", b.manifest.module).Output()
		if err != nil {
			return fmt.Errorf("finding the source of %s: %w", b.manifest.module, err)
		}
		if err := copyFile(filepath.Join(strings.TrimSpace(string(source)), b.manifest.file), filepath.Join(built, path.Base(b.manifest.file))); err != nil {
			return err
		}
	}
	return os.Rename(built, output)
}
