# What the extended profile needs with `--namespace`, beyond rbac-namespace.yaml. Apply it in the same way.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hybrid-e2e-extended
rules:
  - {apiGroups: [""], resources: [services], verbs: [update]}
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  - {apiGroups: [""], resources: [endpoints], verbs: [create]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [create]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [create, list, delete]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [create, delete]}
  - {apiGroups: [gateway.networking.k8s.io], resources: [gateways, httproutes], verbs: [create, get, list, delete]}
  # Only the specs of TLS need this, which lets the account read the namespace's Secrets.
  - {apiGroups: [""], resources: [secrets], verbs: [create, list, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hybrid-e2e-extended
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: hybrid-e2e-extended}
subjects: [{kind: ServiceAccount, name: hybrid-e2e}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hybrid-e2e-read-extended
rules:
  - {apiGroups: [gateway.networking.k8s.io], resources: [gatewayclasses], verbs: [list]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hybrid-e2e-read-extended-my-team
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hybrid-e2e-read-extended}
subjects: [{kind: ServiceAccount, name: hybrid-e2e, namespace: my-team}]
