# The least that the core profile and `cleanup` need with `--namespace`, bound to the service account hybrid-e2e there.
# Apply it in your namespace, and put that in place of `my-team`:
#   sed s/my-team/NAME/ rbac-namespace.yaml | kubectl apply -n NAME -f -
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hybrid-e2e
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hybrid-e2e
rules:
  - {apiGroups: [""], resources: [pods, services], verbs: [create, get, list, watch, delete]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [create]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, list, patch, delete]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [create, list, watch, delete]}
  # These let a run name a quota or a default denial that is in its way.
  - {apiGroups: [""], resources: [resourcequotas], verbs: [list]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hybrid-e2e
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: hybrid-e2e}
subjects: [{kind: ServiceAccount, name: hybrid-e2e}]
---
# It only reads. Without a rule other than the first, the specs that need it are skipped.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hybrid-e2e-read
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  - {apiGroups: [""], resources: [services], resourceNames: [kubernetes], verbs: [get]}
  - {apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list]}
  # These show whether the CNI's agent and kube-proxy run. They also show every pod's spec to the account.
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hybrid-e2e-read-my-team
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hybrid-e2e-read}
subjects: [{kind: ServiceAccount, name: hybrid-e2e, namespace: my-team}]
