package images

import (
	"archive/tar"
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
)

// entry is a file, or a symbolic link if target is set.
type entry struct {
	content []byte
	target  string
}

// tree maps absolute paths to what is there.
type tree map[string]entry

// sharedLayers are made from this machine's own programs and libraries.
type sharedLayers struct{ base, nft, felix v1.Layer }

func newSharedLayers(dir layout.Dir) (layers sharedLayers, err error) {
	base, nft := tree{"/etc/passwd": {content: []byte("root:x:0:0::/root:/bin/sh\n")}}, tree{}
	busybox, err := base.addSystemProgram("/bin/busybox")
	if err != nil {
		return layers, err
	}
	applets, err := exec.Command(busybox, "--list").Output()
	if err != nil {
		return layers, fmt.Errorf("listing the commands of %s: %w", busybox, err)
	}
	for _, applet := range strings.Fields(string(applets)) {
		if applet != "busybox" {
			base["/bin/"+applet] = entry{target: "busybox"}
		}
	}
	// conda-forge's Go programs need the dynamic loader even where they use no library. runc names it, and the C library.
	if err := base.addLibrariesOf(dir.Program("runc")); err != nil {
		return layers, err
	}
	maps.DeleteFunc(base, func(name string, _ entry) bool { return strings.Contains(name, "libseccomp") })
	// Without these names nft lists protocols by number, and a restarted kube-proxy deletes every Service as a leftover.
	nft["/etc/protocols"] = entry{content: []byte("tcp 6 TCP\nudp 17 UDP\nsctp 132 SCTP\n")}
	if _, err := nft.addSystemProgram("/usr/sbin/nft"); err != nil {
		return layers, err
	}
	if layers.base, err = base.layer(); err != nil {
		return layers, err
	}
	layers.nft, err = nft.layer()
	return layers, err
}

// addSystemProgram copies this machine's program of the same name, with its libraries, and returns where it was.
func (t tree) addSystemProgram(target string) (string, error) {
	source, err := programs.FindSystem(path.Base(target))
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(source)
	if err != nil {
		return "", err
	}
	t[target] = entry{content: content}
	return source, t.addLibrariesOf(source)
}

// libraryInListing finds the name that a program asks for, where ldd gives one, and the file.
var libraryInListing = regexp.MustCompile(`(?m)^\s*(?:(\S+) => )?(/.*) \(0x`)

func (t tree) addLibrariesOf(program string) error {
	// ldd fails on a static program, which needs nothing.
	listing, _ := exec.Command("ldd", program).Output()
	for _, match := range libraryInListing.FindAllStringSubmatch(string(listing), -1) {
		name, file := match[1], match[2]
		content, err := os.ReadFile(file)
		if err != nil {
			return fmt.Errorf("copying a library of %s: %w", program, err)
		}
		if !path.IsAbs(name) {
			name = file
		}
		t[path.Clean(name)] = entry{content: content}
	}
	return nil
}

func (t tree) layer() (v1.Layer, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777}); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		header := &tar.Header{Typeflag: tar.TypeReg, Name: name[1:], Mode: 0o755, Size: int64(len(t[name].content))}
		if target := t[name].target; target != "" {
			header.Typeflag, header.Linkname = tar.TypeSymlink, target
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(t[name].content); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return static.NewLayer(archive.Bytes(), types.OCIUncompressedLayer), err
}

func (r recipe) assemble(shared sharedLayers) (v1.Image, error) {
	own := tree{}
	for name, program := range r.programs {
		own[name] = entry{target: path.Join(layout.ProgramsMount, "bin", program)}
	}
	for name, text := range r.files {
		own[name] = entry{content: []byte(text)}
	}
	top, err := own.layer()
	if err != nil {
		return nil, err
	}
	layers := []v1.Layer{shared.base}
	if r.nft || r.felix {
		layers = append(layers, shared.nft)
	}
	if r.felix {
		layers = append(layers, shared.felix)
	}
	image, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS:           "linux",
		Architecture: runtime.GOARCH,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{Entrypoint: r.entrypoint, Cmd: r.cmd, User: r.user, Env: []string{"PATH=" + programs.SystemPath}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, append(layers, top)...)
}
