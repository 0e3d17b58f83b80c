package setup

import (
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/images"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

const felixHealthPort = 9099

// calicoSettings replace those of the stock manifest.
var calicoSettings = map[string]string{
	"CALICO_IPV4POOL_CIDR": layout.PodCIDR,
	// Windows cannot take the stock CrossSubnet.
	"CALICO_IPV4POOL_VXLAN": "Always",
	"FELIX_IPTABLESBACKEND": "NFT",
	// A build without cgo has no BPF, and would panic in cleaning it up.
	"FELIX_DebugSkipCTLBCleanup":  "true",
	"FELIX_XDPENABLED":            "false",
	"FELIX_USAGEREPORTINGENABLED": "false",
}

// calico turns Calico's own manifest for VXLAN into one for both kinds of node.
func calico(manifest []byte, shape layout.Shape) (*addons.Addon, error) {
	addon, err := addons.FromManifest("Calico", manifest)
	if err != nil {
		return nil, err
	}
	linux := addon.Find("DaemonSet", "calico-node")
	if linux == nil {
		return nil, errors.New("the manifest of Calico has no DaemonSet named calico-node: the lab takes calico-vxlan.yaml, and has no operator")
	}
	// calico-kube-controllers collects the addresses of deleted nodes, and takes no part in traffic or policy.
	addon.Objects = slices.DeleteFunc(addon.Objects, func(o *unstructured.Unstructured) bool { return o == linux || o.GetName() == "calico-kube-controllers" })
	settings, err := ownObjects("calico.yaml", shape)
	if err != nil {
		return nil, err
	}
	addon.Objects = append(append(addon.Objects, settings...), linux)
	if err := adapt(addon, fitCalicoPod); err != nil {
		return nil, err
	}
	windows, err := calicoForStandIns(linux)
	addon.Objects = append(addon.Objects, windows)
	return addon, err
}

func fitCalicoPod(pod *corev1.PodSpec) {
	// The others migrate from host-local, and mount file systems for BPF.
	pod.InitContainers = slices.DeleteFunc(pod.InitContainers, func(c corev1.Container) bool { return c.Name != "install-cni" })
	// Felix must load no module into the machine's kernel.
	ofKernel := []string{"lib-modules", "bpffs", "sys-fs", "nodeproc"}
	pod.Volumes = slices.DeleteFunc(pod.Volumes, func(v corev1.Volume) bool { return slices.Contains(ofKernel, v.Name) })
	node := &pod.Containers[0]
	node.VolumeMounts = slices.DeleteFunc(node.VolumeMounts, func(m corev1.VolumeMount) bool { return slices.Contains(ofKernel, m.Name) })
	node.Env = slices.DeleteFunc(node.Env, func(v corev1.EnvVar) bool { return calicoSettings[v.Name] != "" })
	for _, name := range slices.Sorted(maps.Keys(calicoSettings)) {
		node.Env = append(node.Env, corev1.EnvVar{Name: name, Value: calicoSettings[name]})
	}
	if node.StartupProbe != nil {
		// The stock probe asks the same, by starting a large program.
		node.StartupProbe.ProbeHandler = corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Host: "127.0.0.1", Path: "/readiness", Port: intstr.FromInt32(felixHealthPort)}}
	}
}

// calicoForStandIns is the same DaemonSet as HostProcess pods, as Calico for Windows is.
func calicoForStandIns(linux *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	const name = "calico-node-windows"
	set, labels := linux.DeepCopy(), map[string]string{"k8s-app": name}
	set.SetName(name)
	set.SetLabels(labels)
	addon := &addons.Addon{Objects: []*unstructured.Unstructured{set}}
	addon.ReplaceImages(map[string]string{images.CalicoNode: images.CalicoNodeWindows, images.CalicoCNI: images.CalicoCNIWindows})
	return set, errors.Join(
		unstructured.SetNestedStringMap(set.Object, labels, "spec", "selector", "matchLabels"),
		unstructured.SetNestedStringMap(set.Object, labels, "spec", "template", "metadata", "labels"),
		editPods(addon, func(_ string, pod *corev1.PodSpec) {
			pod.NodeSelector = map[string]string{corev1.LabelOSStable: string(corev1.Windows)}
			pod.SecurityContext = &corev1.PodSecurityContext{
				WindowsOptions: &corev1.WindowsSecurityContextOptions{HostProcess: new(true), RunAsUserName: new(`NT AUTHORITY\system`)},
			}
			for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
				for i := range containers {
					containers[i].SecurityContext = nil
				}
			}
		}))
}
