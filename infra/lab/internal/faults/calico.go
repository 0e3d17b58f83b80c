package faults

import (
	"context"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/calico"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

// forAnyCNI are the faults whose steps have been seen to work on Calico too.
var forAnyCNI = []string{"vxlan-dropped", "metallb-no-speaker-on-windows"}

var (
	calicoAPI  = schema.GroupVersion{Group: "crd.projectcalico.org", Version: "v1"}
	ipamConfig = reference{calicoAPI.WithResource("ipamconfigs"), "", "default"}
	ipPool     = reference{calicoAPI.WithResource("ippools"), "", "default-ipv4-ippool"}
)

// onCalico are the founding faults, made by changing the settings of real Calico.
func onCalico() map[string]Fault {
	return map[string]Fault{
		"calico-strict-affinity": {
			Summary: "Calico's IPAM has strictAffinity off, so no Windows pod gets an address",
			steps:   []step{{do: ipamConfig.patch(`{"spec": {"strictAffinity": false}}`), undo: ipamConfig.patch(`{"spec": {"strictAffinity": true}}`)}},
		},
		"calico-rbac-missing-verbs": {
			Summary: "the role of Calico's CNI plugin may not read its IPAM settings, so no pod gets an address",
			steps:   []step{{do: pluginMayRead("ipamconfigs", false), undo: inOrder(pluginMayRead("ipamconfigs", true), forgetPluginFix)}},
		},
		"calico-vxlan-cross-subnet": {
			Summary: "Calico's pool has vxlanMode CrossSubnet, so Windows pods get nothing from nodes of their subnet",
			steps: []step{
				// An HNS overlay takes only VXLAN, which a Linux kernel has to be told.
				firewall(allWindows, arriving, `iifname "eth0" ip daddr `+layout.PodCIDR+" drop"),
				{
					do:   inOrder(ipPool.patch(`{"spec": {"vxlanMode": "CrossSubnet"}}`), awaitDirectRoutes(true)),
					undo: inOrder(ipPool.patch(`{"spec": {"vxlanMode": "Always"}}`), awaitDirectRoutes(false)),
				},
			},
		},
		"calico-empty-api-host": {
			Summary: "the kubeconfig of Calico's CNI plugin on Windows has no API server address",
			steps:   []step{{do: pluginServer("https://"), undo: pluginServer("https://" + layout.APIServer)}},
		},
	}
}

func pluginServer(url string) action {
	return shell(allWindows, `busybox sed -i "s|server: .*|server: $2|" "$1"`, calico.Kubeconfig, url)
}

// awaitDirectRoutes waits until Felix has, or has not, routes that send pod traffic out without VXLAN.
func awaitDirectRoutes(present bool) action {
	test := `busybox ip route | busybox grep -q '^10\.244\..* via .* dev eth0'`
	if !present {
		test = "! " + test
	}
	return shell(append(allLinux, allWindows...), "until "+test+"; do sleep 0.2; done")
}

// pluginMayRead changes the rule of the CNI plugin's role that covers Calico's own resources.
func pluginMayRead(resource string, allowed bool) action {
	return func(ctx context.Context, t *target) error {
		roles := t.Client.RbacV1().ClusterRoles()
		role, err := roles.Get(ctx, "calico-cni-plugin", metav1.GetOptions{})
		if err != nil {
			return err
		}
		for i, rule := range role.Rules {
			if slices.Contains(rule.APIGroups, calicoAPI.Group) {
				role.Rules[i].Resources = withResource(rule, resource, allowed)
			}
		}
		_, err = roles.Update(ctx, role, metav1.UpdateOptions{})
		return err
	}
}

func withResource(rule rbacv1.PolicyRule, resource string, present bool) []string {
	others := slices.DeleteFunc(rule.Resources, func(name string) bool { return name == resource })
	if present {
		return append(others, resource)
	}
	return others
}

// forgetPluginFix removes what the printed fix granted, or the fault would not take the next time.
func forgetPluginFix(ctx context.Context, t *target) error {
	const name = "calico-cni-plugin-missing-verbs"
	return client.IgnoreNotFound(t.Client.RbacV1().ClusterRoleBindings().Delete(ctx, name, metav1.DeleteOptions{}))
}
