package faults

import (
	"fmt"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/images"
)

// ofRestarts do no harm until something is restarted.
func ofRestarts() []Fault {
	const (
		wipeRules   = "nft delete table ip kube-proxy"
		wipeOverlay = "ip link delete flannel.4096"
	)
	return shownBy("disruptive", Fault{
		Name:     "restart-wipes-rules",
		Summary:  "kube-proxy and Flannel begin by removing what they had set up, and take 4 s to set it up again",
		Findings: []string{"no-recovery-after-restart"},
		needs:    oneOfEach, steps: slices.Concat(
			slowStart(reference{daemonSets, "kube-system", "kube-proxy"}, images.KubeProxy, wipeRules, kubeProxyPods.restart(linux2)),
			slowStart(reference{daemonSets, "kube-system", "kube-proxy-windows"}, images.KubeProxyWindows, wipeRules, kubeProxyPods.restart(allWindows)),
			slowStart(linuxFlannel, images.KubeProxy, wipeOverlay, flannelPods.restart(linux2)),
			slowStart(windowsFlannel, images.KubeProxyWindows, wipeOverlay, flannelPods.restart(allWindows)),
		),
	}, Fault{
		Name:     "network-lost-on-reboot",
		Summary:  "linux-2 and windows-1 keep their CNI plugin in /run, so no pod starts there after a reboot",
		Findings: []string{"no-recovery-after-restart"},
		needs:    oneOfEach, steps: []step{
			{
				do:   shell(oneOfEach, `cp /opt/cni/bin/flannel /run/overlay; ln -sf /run/overlay /opt/cni/bin/overlay`),
				undo: shell(oneOfEach, `rm -f /run/overlay /opt/cni/bin/overlay`),
			},
			cniConfig(oneOfEach, `{"type": "overlay"}`),
		},
	})
}

// slowStart gives a DaemonSet's future pods a first step. Its undoing replaces those that have had it.
func slowStart(set reference, image, command string, replace action) []step {
	return initContainer(set, fmt.Sprintf(`"image": %q, "command": ["/bin/sh", "-c", %q], "securityContext": {"privileged": true}`, image, command+"; sleep 4"), replace)
}

// initContainer adds a container to the DaemonSet's future pods. To undo it, replace must replace those that have it.
func initContainer(set reference, container string, replace action) []step {
	const pod = `{"spec": {"template": {"spec": {"initContainers": [{"name": "reset", %s}]} } } }`
	strategy := func(kind string) action {
		return set.patch(`{"spec": {"updateStrategy": {"type": "` + kind + `"} } }`)
	}
	return []step{
		{do: strategy("OnDelete"), undo: strategy("RollingUpdate")},
		{do: set.patch(fmt.Sprintf(pod, container)), undo: inOrder(set.patch(fmt.Sprintf(pod, `"$patch": "delete"`)), replace)},
	}
}
