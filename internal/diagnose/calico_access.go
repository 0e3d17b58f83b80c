package diagnose

import (
	"regexp"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
)

// calicoAccess lists what Calico's own role grants, and a Windows guide's role of the same name has been seen to lack.
func (v *view) calicoAccess() []authorizationv1.ResourceAttributes {
	var all []authorizationv1.ResourceAttributes
	need := func(group, resource string, verbs ...string) {
		resource, subresource, _ := strings.Cut(resource, "/")
		for _, verb := range verbs {
			all = append(all, authorizationv1.ResourceAttributes{Group: group, Resource: resource, Subresource: subresource, Verb: verb})
		}
	}
	need("", "configmaps", "get")
	need("", "nodes/status", "patch")
	need("discovery.k8s.io", "endpointslices", "list", "watch")
	// With etcd as its datastore, Calico has no custom resources.
	group := calicoIPPools.Group
	if !slices.ContainsFunc(v.Served, func(r Resource) bool { return strings.HasSuffix(string(r), "."+group) }) {
		return all
	}
	need(group, "networksets", "list", "watch")
	if v.usesOtherIPAM() {
		return all
	}
	need(group, "ipamconfigs", "get")
	need(group, "ipreservations", "list")
	for _, resource := range []string{"ipamblocks", "ipamhandles", "blockaffinities"} {
		need(group, resource, "get", "list", "create", "update", "delete")
	}
	return all
}

// calicoPluginAccount is the one with which the CNI plugin of either system works, from Calico 3.26 on.
const calicoPluginAccount = "calico-cni-plugin"

var refusedPlugin = regexp.MustCompile(`forbidden: User "system:serviceaccount:([a-z0-9-]+):` + calicoPluginAccount + `"`)

// calicoPluginAccess returns what the plugin needs, if an event shows that it was refused. No pod names its account.
func (v *view) calicoPluginAccess() (namespace string, all []authorizationv1.ResourceAttributes) {
	for i := range v.Events {
		if match := refusedPlugin.FindStringSubmatch(v.Events[i].Message); match != nil {
			all = slices.DeleteFunc(v.calicoAccess(), func(access authorizationv1.ResourceAttributes) bool {
				return access.Group != calicoIPPools.Group || access.Resource == "networksets"
			})
			return match[1], append(all,
				authorizationv1.ResourceAttributes{Group: calicoIPPools.Group, Resource: "ippools", Verb: "list"},
				authorizationv1.ResourceAttributes{Group: calicoIPPools.Group, Resource: "clusterinformations", Verb: "get"},
				authorizationv1.ResourceAttributes{Resource: "pods", Verb: "get"},
				authorizationv1.ResourceAttributes{Resource: "pods", Subresource: "status", Verb: "patch"},
				authorizationv1.ResourceAttributes{Resource: "nodes", Verb: "get"},
				authorizationv1.ResourceAttributes{Resource: "namespaces", Verb: "get"})
		}
	}
	return "", nil
}

func calicoPermissions(d *diagnosis) {
	var accounts []AccessReview
	missing := map[objectKey][]policyRule{}
	for _, review := range d.AccessReviews {
		if review.Allowed || review.Access.Resource == gmsaResource {
			continue
		}
		key := objectKey{review.Namespace, review.ServiceAccount}
		rules := missing[key]
		if rules == nil {
			accounts = append(accounts, review)
		}
		resource := strings.TrimSuffix(review.Access.Resource+"/"+review.Access.Subresource, "/")
		if len(rules) == 0 || rules[len(rules)-1].Resources[0] != resource {
			rules = append(rules, policyRule{APIGroups: []string{review.Access.Group}, Resources: []string{resource}})
		}
		rules[len(rules)-1].Verbs = append(rules[len(rules)-1].Verbs, review.Access.Verb)
		missing[key] = rules
	}
	for _, account := range accounts {
		rules := missing[objectKey{account.Namespace, account.ServiceAccount}]
		denied := make([]string, len(rules))
		for i, rule := range rules {
			denied[i] = strings.Join(rule.Verbs, ", ") + " " + rule.Resources[0]
		}
		role := account.ServiceAccount + "-missing-verbs"
		report, nodes := d.reportForWindows, d.windowsNames()
		if account.ServiceAccount == calicoPluginAccount {
			report, nodes = d.report, nil
		}
		report("calico-rbac-missing-verbs").on(nodes...).
			quote(reviewSource(account), "may not: %s", strings.Join(denied, "; ")).
			fixWith(
				comment("The role has a name of its own, so that applying a guide or upgrading Calico does not replace it."),
				d.apply(clusterRole(role, rules)),
				d.kubectl("create", "clusterrolebinding", role, "--clusterrole", role, "--serviceaccount", account.Namespace+":"+account.ServiceAccount))
	}
}
