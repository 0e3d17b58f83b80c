package standin

import (
	"fmt"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

// object is a whole object or a patch of one. Typed structs would add fields to a patch.
type object = map[string]any

// containerUser stands for the unprivileged account of Windows containers.
const containerUser = 1000

var osLabels = []string{corev1.LabelOSStable, "beta.kubernetes.io/os"}

// swapOS exchanges the two systems at a key. So the kubelet takes Windows pods, and refuses Linux ones as Windows would.
func swapOS(parent object, key string) {
	if value, ok := parent[key]; ok {
		parent[key] = otherOS(value)
	}
}

func otherOS(value any) any {
	switch value {
	case "linux":
		return "windows"
	case "windows":
		return "linux"
	}
	return value
}

func swapOSOfNode(node object) {
	for _, label := range osLabels {
		swapOS(child(node, "metadata", "labels"), label)
	}
	swapOS(child(node, "status", "nodeInfo"), "operatingSystem")
}

// A disguise remembers what the kubelets say of their system, which is the same for all. A kubelet that is shown anything
// else patches its Node at every status check, and each patch reaches every watcher of nodes.
type disguise struct{ hidden sync.Map }

// nodeUp shows the API server what a kubelet says of its Node.
func (d *disguise) nodeUp(node object, release layout.Release) {
	swapOSOfNode(node)
	info := child(node, "status", "nodeInfo")
	for key, value := range map[string]string{
		"osImage":       fmt.Sprintf("Windows Server %d Datacenter", release.Year),
		"kernelVersion": fmt.Sprintf("%s.%d", release.Version(), release.Revision),
	} {
		if own, ok := info[key]; ok {
			d.hidden.Store(key, own)
			info[key] = value
		}
	}
}

// nodeDown shows a Node to its kubelet.
func (d *disguise) nodeDown(node object) {
	swapOSOfNode(node)
	info := child(node, "status", "nodeInfo")
	for key := range info {
		if own, ok := d.hidden.Load(key); ok {
			info[key] = own
		}
	}
}

// podDown turns a Windows pod into one that a Linux kubelet runs.
func podDown(pod object) {
	spec := child(pod, "spec")
	swapOS(child(spec, "os"), "name")
	for _, label := range osLabels {
		swapOS(child(pod, "metadata", "labels"), label)
		swapOS(child(spec, "nodeSelector"), label)
	}
	required := child(spec, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
	for _, term := range children(required, "nodeSelectorTerms") {
		for _, expression := range children(term, "matchExpressions") {
			if key := expression["key"]; key == osLabels[0] || key == osLabels[1] {
				values, _ := expression["values"].([]any)
				for i, value := range values {
					values[i] = otherOS(value)
				}
			}
		}
	}
	for _, container := range children(spec, "initContainers", "containers", "ephemeralContainers") {
		switch {
		case windowsOption("hostProcess", container, spec) == true:
			container["securityContext"] = object{"privileged": true}
		case windowsOption("runAsUserName", container, spec) == "ContainerUser":
			container["securityContext"] = object{"runAsUser": containerUser}
		}
		for _, mount := range children(container, "volumeMounts") {
			if path, ok := mount["mountPath"].(string); ok {
				mount["mountPath"] = LinuxPath(path)
			}
		}
	}
	unstructured.RemoveNestedField(spec, "securityContext", "windowsOptions")
}

// LinuxPath returns where a path on drive C: is in a stand-in's container.
func LinuxPath(path string) string {
	if len(path) >= 2 && strings.EqualFold(path[:2], "C:") {
		path = path[2:]
	}
	return strings.ReplaceAll(path, `\`, "/")
}

// windowsOption returns the container's setting, or else its pod's.
func windowsOption(name string, container, spec object) any {
	if value, ok := child(container, "securityContext", "windowsOptions")[name]; ok {
		return value
	}
	return child(spec, "securityContext", "windowsOptions")[name]
}

func child(parent object, path ...string) object {
	for _, key := range path {
		parent, _ = parent[key].(object)
	}
	return parent
}

// children returns the objects in the lists at the keys.
func children(parent object, keys ...string) []object {
	var found []object
	for _, key := range keys {
		list, _ := parent[key].([]any)
		for _, item := range list {
			if item, ok := item.(object); ok {
				found = append(found, item)
			}
		}
	}
	return found
}
