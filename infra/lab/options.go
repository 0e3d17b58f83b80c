package lab

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/setup"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
)

const maxManifestBytes = 32 << 20

// Options say what lab to make.
type Options struct {
	// Linux and Windows count the nodes.
	Linux, Windows int
	// Faults are injected once the lab is up.
	Faults []string
	// CNI is flannel or calico, and CNIVersion one that the lab has. If empty, a new lab has the newest Flannel.
	CNI, CNIVersion string
	// CNIManifests are files to install in place of that version's own manifest.
	CNIManifests []string
	// Progress, if set, is told of each step.
	Progress io.Writer
}

// DefaultOptions ask for two nodes of each system, and are content with any lab that is already up.
func DefaultOptions() Options { return Options{Linux: 2, Windows: 2} }

// FlannelVersions lists the versions of Flannel that the lab can run, oldest first.
func FlannelVersions() []string { return slices.Clone(programs.FlannelVersions) }

// Check refuses what the lab cannot be, and changes nothing.
func (o Options) Check() error {
	shape, err := o.shape()
	if err != nil {
		return exit.Usage(err)
	}
	manifest, err := o.manifest()
	if manifest != nil {
		_, err = setup.CNI("", shape, manifest)
	}
	return exit.Usage(err)
}

func (o Options) shape() (shape layout.Shape, err error) {
	shape = layout.Shape{Linux: o.Linux, Windows: o.Windows}
	switch cmp.Or(o.CNI, config.Flannel) {
	case config.Flannel:
		shape.FlannelVersion, err = o.versionAmong("Flannel", programs.FlannelVersions...)
	case config.Calico:
		shape.CalicoVersion, err = o.versionAmong("Calico", programs.CalicoVersion)
	default:
		err = fmt.Errorf("the lab has no CNI %q: choose from flannel and calico", o.CNI)
	}
	if err := cmp.Or(err, shape.Validate()); err != nil {
		return shape, err
	}
	return shape, nil
}

func (o Options) versionAmong(cni string, versions ...string) (string, error) {
	if tag := "v" + strings.TrimPrefix(cmp.Or(o.CNIVersion, versions[len(versions)-1]), "v"); slices.Contains(versions, tag) {
		return tag, nil
	}
	return "", fmt.Errorf("the lab has no %s %q: choose from %s", cni, o.CNIVersion, strings.Join(versions, ", "))
}

// manifest returns nil if the CNI's own is wanted.
func (o Options) manifest() ([]byte, error) {
	if len(o.CNIManifests) == 0 {
		return nil, nil
	}
	var parts [][]byte
	for _, path := range o.CNIManifests {
		part, err := textfile.Read(path, maxManifestBytes)
		if err != nil {
			return nil, fmt.Errorf("reading cni.manifests: %w", err)
		}
		parts = append(parts, part)
	}
	return append(bytes.Join(parts, []byte("\n---\n")), '\n'), nil
}

// hasDualStack is false on Calico, which the lab gives an IPv4 pool alone.
func hasDualStack(shape layout.Shape) bool { return layout.HasIPv6() && !shape.HasCalico() }

// CannotHave implements infra.Declarer.
func (l *Lab) CannotHave() []string {
	// A node goes through its whole range before it uses an address again.
	absent := []string{engine.LacksRealWindows, engine.LacksHostProcess, engine.LacksHyperV, engine.LacksGMSA, engine.FeatureAddressReuse}
	if shape, _ := l.options.shape(); !hasDualStack(shape) {
		absent = append(absent, engine.FeatureDualStack)
	}
	return absent
}
