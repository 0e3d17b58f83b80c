# The least that `hybrid-e2e run` and `cleanup` need, bound to the service account hybrid-e2e/hybrid-e2e.
# A run works in a namespace that it makes, so the roles are cluster-wide. Whoever may create pods anywhere
# can in effect do much more: grant this only for as long as the tests take.
apiVersion: v1
kind: Namespace
metadata:
  name: hybrid-e2e
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hybrid-e2e
  namespace: hybrid-e2e
---
# The core profile.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hybrid-e2e-run
rules:
  - {apiGroups: [""], resources: [nodes, events], verbs: [list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [create, get, list, delete]}
  - {apiGroups: [""], resources: [pods, services], verbs: [create, get, list, watch]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [create]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [list]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, patch]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [create, list, watch]}
  - {apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list]}
---
# What diagnosis and `doctor` read. Without it a run works, and explains less.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hybrid-e2e-diagnose
rules:
  - {apiGroups: [""], resources: [nodes, namespaces, pods, services, events], verbs: [list]}
  - {apiGroups: [""], resources: [configmaps, pods/log], verbs: [get]}
  - {apiGroups: [apps], resources: [daemonsets, deployments, statefulsets], verbs: [list]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses, ingressclasses, networkpolicies], verbs: [list]}
  - {apiGroups: [gateway.networking.k8s.io], resources: [gateways, httproutes], verbs: [list]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  - {apiGroups: [operator.tigera.io], resources: [installations, tigerastatuses], verbs: [list]}
  - {apiGroups: [crd.projectcalico.org, projectcalico.org], resources: [ippools, ipamconfigs, ipamconfigurations, felixconfigurations], verbs: [list]}
  - {apiGroups: [crd.antrea.io], resources: [antreaagentinfos], verbs: [list]}
  - {apiGroups: [helm.cattle.io], resources: [helmcharts], verbs: [list]}
  - {apiGroups: [metallb.io], resources: [ipaddresspools, l2advertisements, bgpadvertisements, servicel2statuses], verbs: [list]}
  - {apiGroups: [operator.openshift.io], resources: [networks], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hybrid-e2e-run
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hybrid-e2e-run}
subjects: [{kind: ServiceAccount, name: hybrid-e2e, namespace: hybrid-e2e}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hybrid-e2e-diagnose
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hybrid-e2e-diagnose}
subjects: [{kind: ServiceAccount, name: hybrid-e2e, namespace: hybrid-e2e}]
