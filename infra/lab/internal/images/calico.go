package images

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
)

// The images of real Calico. Those for Windows hold its Linux programs.
const (
	CalicoNode        = "quay.io/calico/node:" + programs.CalicoVersion
	CalicoCNI         = "quay.io/calico/cni:" + programs.CalicoVersion
	CalicoNodeWindows = "quay.io/calico/node-windows:" + programs.CalicoVersion
	CalicoCNIWindows  = "quay.io/calico/cni-windows:" + programs.CalicoVersion
)

//go:embed files/calico-node.sh
var calicoNode string

func calicoImages() []recipe {
	node := recipe{
		name: CalicoNode, runsOn: linuxNode, entrypoint: []string{"/start"}, felix: true,
		programs: map[string]string{"/bin/calico-node": "calico-node"},
		files:    map[string]string{"/start": calicoNode, "/etc/calico/felix.cfg": "[global]\nMetadataAddr = None\nLogFilePath = None\nLogSeveritySys = None\n"},
	}
	nodeWindows := node
	nodeWindows.name, nodeWindows.runsOn = CalicoNodeWindows, windowsNode
	return []recipe{node, nodeWindows, calicoCNI(CalicoCNI, linuxNode, "calico-ipam"), calicoCNI(CalicoCNIWindows, windowsNode, "calico-ipam-windows")}
}

// calicoCNI has scripts for its installer to copy, so that the nodes share one copy of each plugin.
func calicoCNI(name string, runsOn func(layout.Node) bool, ipam string) recipe {
	launcher := func(program string) string {
		return fmt.Sprintf("#!/bin/sh\nexec %s/bin/%s \"$@\"\n", layout.ProgramsMount, program)
	}
	return recipe{
		name: name, runsOn: runsOn, programs: map[string]string{"/opt/cni/bin/install": "calico-install"},
		files: map[string]string{"/opt/cni/bin/calico": launcher("calico"), "/opt/cni/bin/calico-ipam": launcher(ipam)},
	}
}

// felixLayer has this machine's copies of the programs that Felix runs.
func felixLayer() (v1.Layer, error) {
	tools := tree{}
	for _, program := range []string{"xtables-nft-multi", "ipset", "conntrack"} {
		if _, err := tools.addSystemProgram("/usr/sbin/" + program); err != nil {
			return nil, err
		}
	}
	for _, name := range []string{"iptables", "iptables-nft", "ip6tables", "ip6tables-nft"} {
		for _, action := range []string{"", "-save", "-restore"} {
			tools["/usr/sbin/"+name+action] = entry{target: "xtables-nft-multi"}
		}
	}
	// The patterns are well formed.
	multiarch, _ := filepath.Glob("/usr/lib/*/xtables/*.so")
	plain, _ := filepath.Glob("/usr/lib*/xtables/*.so")
	if len(multiarch)+len(plain) == 0 {
		return nil, errors.New("the extensions of iptables are not in a folder xtables under /usr/lib")
	}
	for _, extension := range append(multiarch, plain...) {
		content, err := os.ReadFile(extension)
		if err != nil {
			return nil, err
		}
		tools[extension] = entry{content: content}
	}
	return tools.layer()
}
