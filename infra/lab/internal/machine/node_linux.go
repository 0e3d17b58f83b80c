package machine

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"text/template"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/images"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// nodeFiles are the templates of a node's own files.
//
//go:embed all:files/node
var nodeFiles embed.FS

const nodePath = "PATH=" + layout.ProgramsMount + "/bin:" + programs.SystemPath

// borrowed is what a node sees of the machine, where it exists. All but /dev is read-only there.
var borrowed = []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/dev", "/etc/alternatives", "/etc/ld.so.cache", "/etc/protocols"}

// kernelWideSysctls are those that a kubelet sets for the whole machine unless they already read like this.
var kernelWideSysctls = map[string]string{
	"vm/overcommit_memory": "1", "vm/panic_on_oom": "0", "kernel/panic": "10", "kernel/panic_on_oops": "1",
	"kernel/keys/root_maxkeys": "1000000", "kernel/keys/root_maxbytes": "25000000",
}

// runNode is a node's process 1. It builds the node's root in memory, enters it, and becomes the node's init script.
func runNode(dir layout.Dir, name string) error {
	// The cgroup namespace belongs to one thread, which must be the one that starts the script.
	runtime.LockOSThread()
	shape, err := dir.Shape()
	if err != nil {
		return err
	}
	node, _ := shape.Node(name)
	root := dir.Path("run", name)
	for _, step := range []struct {
		what string
		do   func() error
	}{
		{"setting the host name", func() error { return unix.Sethostname([]byte(name)) }},
		{"mounting the root", func() error { return mountRoot(dir, root) }},
		{"making the boot ID", func() error { return bindBootID(root) }},
		{"writing the files", func() error { return writeNodeFiles(dir, shape, node, root) }},
		{"making the cgroups", func() error { return enterCgroups(dir, name, root) }},
		{"entering the root", func() error { return enterRoot(root) }},
	} {
		if err := step.do(); err != nil {
			return fmt.Errorf("%s of node %s: %w", step.what, name, err)
		}
	}
	return syscall.Exec("/bin/sh", []string{"sh", "/etc/init.sh"}, []string{nodePath})
}

func mountRoot(dir layout.Dir, root string) error {
	err := errors.Join(unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""), mount("tmpfs", root+"/run", "tmpfs", 0, "mode=755"))
	if err != nil {
		return err
	}
	for _, path := range borrowed {
		if _, err := os.Stat(path); err == nil {
			err := bind(path, root+path)
			if err == nil && path != "/dev" {
				err = makeReadOnly(root + path)
			}
			if err != nil {
				return err
			}
		}
	}
	err = errors.Join(
		bind(dir.Programs(), root+layout.ProgramsMount),
		bindRuncLibraries(dir, root),
		mount("proc", root+"/proc", "proc", 0, ""),
		mount("sysfs", root+"/sys", "sysfs", 0, ""))
	for name, value := range kernelWideSysctls {
		private := filepath.Join(root, "run/sysctl", name)
		if _, missing := os.Stat(filepath.Join(root, "proc/sys", name)); missing == nil {
			err = errors.Join(err, writeFile(private, []byte(value+"\n")), bind(private, filepath.Join(root, "proc/sys", name)))
		}
	}
	return err
}

// bindRuncLibraries puts libseccomp at the absolute path that micromamba wrote into runc.
func bindRuncLibraries(dir layout.Dir, root string) error {
	runc, err := elf.Open(dir.Program("runc"))
	if err != nil {
		return err
	}
	defer runc.Close()
	paths, err := runc.DynString(elf.DT_RPATH)
	if err != nil || len(paths) == 0 || !filepath.IsAbs(paths[0]) {
		return err
	}
	return bind(filepath.Join(dir.Programs(), "lib"), root+filepath.SplitList(paths[0])[0])
}

func writeNodeFiles(dir layout.Dir, shape layout.Shape, node layout.Node, root string) error {
	var openFiles unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &openFiles); err != nil {
		return err
	}
	values := struct {
		Shape                                                       layout.Shape
		Node                                                        layout.Node
		Labels, MachineID, Pause, Registry, Programs, DNS, Services string
		OpenFiles                                                   uint64
	}{
		Shape: shape, Node: node, MachineID: fmt.Sprintf("%.16x", sha256.Sum256([]byte(node.Name))), OpenFiles: openFiles.Max,
		Pause: images.Pause, Registry: layout.Registry, Programs: layout.ProgramsMount, DNS: layout.DNSServiceIP, Services: layout.ServiceCIDR,
	}
	server := layout.APIServer
	if node.Release != nil {
		server = layout.StandInProxy
		values.Labels = fmt.Sprintf("%s=true,%s=%s", cluster.StandInLabel, corev1.LabelWindowsBuild, node.Release.Version())
	}
	err := fs.WalkDir(nodeFiles, "files/node", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		parsed, err := template.ParseFS(nodeFiles, path)
		if err != nil {
			return err
		}
		var text bytes.Buffer
		if err := parsed.Execute(&text, values); err != nil {
			return err
		}
		return writeFile(root+strings.TrimSuffix(strings.TrimPrefix(path, "files/node"), ".tmpl"), text.Bytes())
	})
	if err != nil {
		return err
	}
	kubeconfig, err := dir.KubeconfigFor(node.User(), server)
	if err != nil {
		return err
	}
	err = clientcmd.WriteToFile(*kubeconfig, root+"/etc/kubernetes/kubelet.conf")
	for _, name := range []string{layout.ServingCert, layout.ServingKey} {
		err = errors.Join(err, bind(dir.Secret(name), root+"/etc/kubernetes/"+name))
	}
	for _, folder := range []string{"/tmp", "/var/lib", "/var/log", "/etc/cni/net.d", "/opt/cni/bin"} {
		err = errors.Join(err, os.MkdirAll(root+folder, 0o755))
	}
	for _, plugin := range []string{"bridge", "host-local", "loopback", "portmap", "static"} {
		err = errors.Join(err, relink(layout.ProgramsMount+"/cni/"+plugin, root+"/opt/cni/bin/"+plugin))
	}
	return errors.Join(err, relink("../run", root+"/var/run"))
}

func enterRoot(root string) error {
	if err := os.Chdir(root); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	// The kubelet's mounts must reach containers, which needs a shared root.
	return errors.Join(unix.Unmount(".", unix.MNT_DETACH), os.Chdir("/"), unix.Mount("", "/", "", unix.MS_REC|unix.MS_SHARED, ""))
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

func mount(source, target, filesystem string, flags uintptr, options string) error {
	if _, err := os.Stat(target); err != nil {
		if err := os.MkdirAll(target, 0o755); err != nil {
			return err
		}
	}
	if err := unix.Mount(source, target, filesystem, flags, options); err != nil {
		return fmt.Errorf("mounting %s on %s: %w", source, target, err)
	}
	return nil
}

func bind(source, target string) error {
	info, err := os.Stat(source)
	if _, missing := os.Stat(target); err == nil && missing != nil && !info.IsDir() {
		err = writeFile(target, nil)
	}
	if err != nil {
		return err
	}
	return mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

// makeReadOnly keeps the mount's other flags, which a user namespace may not drop.
func makeReadOnly(target string) error {
	var mounted unix.Statfs_t
	err := unix.Statfs(target, &mounted)
	if err == nil {
		kept := uintptr(mounted.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
		err = unix.Mount("", target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY|kept, "")
	}
	if err != nil {
		return fmt.Errorf("making %s read-only: %w", target, err)
	}
	return nil
}
