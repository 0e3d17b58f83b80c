package faults

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/calico"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/control"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/images"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

// founding are the failures that the project was started for. Each has the name of its finding.
func founding() []Fault {
	return []Fault{{
		Name:     "calico-empty-api-host",
		Summary:  "Calico for Windows has no API server address, and behind that a short role and a CrossSubnet pool",
		Findings: []string{"calico-empty-api-host", "calico-rbac-missing-verbs", "calico-vxlan-cross-subnet"},
		needs:    windows1, steps: calicoWith(calicoDefects{noEndpoint: true, shortRole: true, crossSubnet: true}),
	}, {
		Name:     "calico-rbac-missing-verbs",
		Summary:  "Calico's role may not read its IPAM objects",
		Findings: []string{"calico-rbac-missing-verbs"},
		needs:    windows1, steps: calicoWith(calicoDefects{shortRole: true}),
	}, {
		Name:     "calico-vxlan-cross-subnet",
		Summary:  "Calico's pool has vxlanMode CrossSubnet, so Windows pods get nothing from nodes of their subnet",
		Findings: []string{"calico-vxlan-cross-subnet"},
		needs:    windows1, steps: calicoWith(calicoDefects{crossSubnet: true}),
	}, {
		Name:     "flannel-adapter-not-found",
		Summary:  "Flannel on windows-1 cannot find its adapter, makes no network, and loses the API server",
		Findings: []string{"flannel-adapter-not-found", "flannel-api-connection-lost"},
		needs:    windows1, steps: []step{
			cutOffFlannel("Invoke-HnsRequest : @{Error=An adapter was not found. ; ErrorCode=2151350278; Success=False}"),
			nodeFile(windows1, "/opt/cni/bin/win-overlay", file("win-overlay-cni.sh")),
			cniConfig(windows1, `{"type": "win-overlay"}`),
		},
	}, {
		Name:     "flannel-api-connection-lost",
		Summary:  "Flannel on windows-1 has lost the API server, so its pods run but cannot be reached",
		Findings: []string{"flannel-api-connection-lost"},
		needs:    windows1, steps: []step{cutOffFlannel("")},
	}, {
		Name:     "metallb-no-speaker-on-windows",
		Summary:  "a policy sets externalTrafficPolicy Local on IIS's load balancer, and no speaker runs beside IIS",
		Findings: []string{"metallb-no-speaker-on-windows"},
		needs:    windows1, steps: []step{localTrafficOnly(`object.metadata.name == 'lb-iis'`)},
	}, {
		Name:     "linux-pod-on-windows-node",
		Summary:  "Flannel's Linux DaemonSet selects no system, so its pods stick on the Windows nodes",
		Findings: []string{"linux-pod-on-windows-node"},
		needs:    windows1, steps: []step{strayDaemonSet()},
	}, {
		Name:     "calico-strict-affinity",
		Summary:  "Calico's IPAM has strictAffinity off, so no Windows pod gets an address",
		Findings: []string{"calico-strict-affinity"},
		needs:    windows1, steps: calicoWith(calicoDefects{looseAffinity: true}),
	}, {
		Name:     "rke2-cni-mismatch",
		Summary:  "RKE2's servers disagree about the CNI, so no Windows node joins",
		Findings: []string{"rke2-cni-mismatch"},
		needs:    linux2, steps: rke2ServersDisagree(),
	}}
}

func definition(group, kind, scope string) string {
	return strings.NewReplacer("GROUP", group, "KIND", kind, "PLURAL", strings.ToLower(kind)+"s", "SCOPE", scope).Replace(file("definition.yaml"))
}

func documents(all ...string) string { return strings.Join(all, "---\n") }

type calicoDefects struct{ noEndpoint, shortRole, crossSubnet, looseAffinity bool }

// calicoWith installs Calico on the stand-ins as the sig-windows-tools guide does.
func calicoWith(defects calicoDefects) []step {
	endpoint, mode := "    controlPlaneEndpoint: "+layout.APIServer+"\n", "Always"
	if defects.noEndpoint {
		endpoint = ""
	}
	if defects.crossSubnet {
		mode = "CrossSubnet"
	}
	manifest := strings.NewReplacer("    ENDPOINT\n", endpoint, "VXLAN_MODE", mode, "IMAGE", images.CalicoWindows,
		"FULL_ROLE", strconv.FormatBool(!defects.shortRole), "STRICT", strconv.FormatBool(!defects.looseAffinity)).Replace(file("calico.yaml"))
	const group = "crd.projectcalico.org"
	return []step{
		{undo: inOrder(dropTable(allWindows, calico.Table), calicoPods.await(allWindows, none), forgetCalicoRoles)},
		objects(documents(definition(group, "IPAMConfig", "Cluster"), definition(group, "IPPool", "Cluster"), manifest)),
		{do: giveCalicoItsToken, undo: nodeFile(allWindows, calico.Kubeconfig, "").undo},
		nodeFile(allWindows, "/opt/cni/bin/calico", file("calico-cni.sh")),
		cniConfig(allWindows, `{"type": "calico"}`),
	}
}

func giveCalicoItsToken(ctx context.Context, t *target) error {
	const year = 365 * 24 * 60 * 60
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(year))}}
	granted, err := t.Client.CoreV1().ServiceAccounts("kube-system").CreateToken(ctx, "calico-node", request, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("getting a token for Calico: %w", err)
	}
	config, err := t.dir.KubeconfigFor(layout.Admin, layout.APIServer)
	if err != nil {
		return err
	}
	config.AuthInfos[layout.Admin].Token = granted.Status.Token
	text, err := clientcmd.Write(*config)
	if err != nil {
		return err
	}
	return onEach(allWindows, func(ctx context.Context, t *target, node string) error {
		return control.Script(ctx, t.dir, node, string(text), `cat >"$1"`, calico.Kubeconfig)
	})(ctx, t)
}

// forgetCalicoRoles removes what a user's fix granted, or the fault would not take the next time.
func forgetCalicoRoles(ctx context.Context, t *target) error {
	bindings := t.Client.RbacV1().ClusterRoleBindings()
	list, err := bindings.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, binding := range list.Items {
		if len(binding.Subjects) == 1 && binding.Subjects[0].Name == "calico-node" {
			if err := bindings.Delete(ctx, binding.Name, metav1.DeleteOptions{}); err != nil {
				return err
			}
		}
	}
	return nil
}

func cutOffFlannel(firstError string) step {
	return step{do: shell(windows1, file("flannel-cut-off.sh"), firstError), undo: flannelPods.restart(windows1)}
}

// strayDaemonSet leaves the Linux pods as they are meanwhile, so that the overlay stays up.
func strayDaemonSet() step {
	const linuxOnly = `{"nodeSelector": {"kubernetes.io/os": "linux"}, "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
		"nodeSelectorTerms": [{"matchExpressions": [{"key": "kubernetes.io/os", "operator": "In", "values": ["linux"]}]}]}}}}`
	return step{
		do: inOrder(
			linuxFlannel.patch(`{"spec": {"updateStrategy": {"type": "OnDelete"}, "template": {"spec": {"nodeSelector": null, "affinity": null}}}}`),
			linuxFlannelPods.await(allWindows, pullFailed)),
		undo: inOrder(
			linuxFlannel.patch(`{"spec": {"updateStrategy": {"type": "RollingUpdate"}, "template": {"spec": `+linuxOnly+`}}}`),
			linuxFlannelPods.await(allWindows, none)),
	}
}

func rke2ServersDisagree() []step {
	annotate := func(first, others string) action {
		return onEach(allLinux, func(ctx context.Context, t *target, name string) error {
			args := others
			if name == "linux-1" {
				args = first
			}
			return node(name).patch(`{"metadata": {"annotations": {"rke2.io/node-args": `+args+`}}}`)(ctx, t)
		})
	}
	return []step{
		{do: annotate(strconv.Quote(`["server","--cni","calico"]`), strconv.Quote(`["server","--server","https://linux-1:9345"]`)), undo: annotate("null", "null")},
		objects(documents(definition("helm.cattle.io", "HelmChart", "Namespaced"), strings.ReplaceAll(file("rke2.yaml"), "IMAGE", images.Agnhost))),
		{
			do:   inOrder(power(allWindows, control.PowerOff), onEach(allWindows, forgetNode)),
			undo: inOrder(power(allWindows, control.PowerOn), awaitNodes, flannelPods.await(allWindows, someReady), kubeProxyPods.await(allWindows, someReady)),
		},
	}
}

// forgetNode leaves the cluster as if the node had never joined.
func forgetNode(ctx context.Context, t *target, name string) error {
	if err := t.Client.CoreV1().Nodes().Delete(ctx, name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	list, err := t.Client.CoreV1().Pods("").List(ctx, pods{}.on(name))
	if err != nil {
		return err
	}
	for _, pod := range list.Items {
		if err := t.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0)); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}
