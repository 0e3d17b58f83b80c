apiVersion: v1
kind: ServiceAccount
metadata: {name: kube-proxy, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kube-proxy}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:node-proxier"}
subjects: [{kind: ServiceAccount, name: kube-proxy, namespace: kube-system}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: kube-proxy, namespace: kube-system, labels: {app: kube-proxy}}
data:
  config.conf: |
    apiVersion: kubeproxy.config.k8s.io/v1alpha1
    kind: KubeProxyConfiguration
    mode: nftables
    clusterCIDR: {{.PodCIDR}}
    nodePortAddresses: [primary]
    nftables: {minSyncPeriod: {{.SyncPeriod}} }
    # Both defaults would change the whole machine, or need a capability that root may lack.
    conntrack: {maxPerCore: 0}
    oomScoreAdj: 0
{{- range .KubeProxies}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: {{.Name}}, namespace: kube-system, labels: {k8s-app: {{.Name}}}}
spec:
  selector: {matchLabels: {k8s-app: {{.Name}}}}
  template:
    metadata: {labels: {k8s-app: {{.Name}}}}
    spec:
      nodeSelector: {kubernetes.io/os: {{.OS}}}
      tolerations: [{operator: Exists}]
      hostNetwork: true
      priorityClassName: system-node-critical
      serviceAccountName: kube-proxy
      {{- if eq .OS "windows"}}
      securityContext: {windowsOptions: {hostProcess: true, runAsUserName: 'NT AUTHORITY\system'}}
      {{- end}}
      containers:
        - name: kube-proxy
          image: {{.Image}}
          command: [/usr/local/bin/kube-proxy, --config=/var/lib/kube-proxy/config.conf, "--hostname-override=$(NODE_NAME)"]
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: KUBERNETES_SERVICE_HOST, value: "{{$.APIHost}}"}
            - {name: KUBERNETES_SERVICE_PORT, value: "{{$.APIPort}}"}
          {{- if eq .OS "linux"}}
          securityContext: {privileged: true}
          {{- end}}
          volumeMounts: [{name: kube-proxy, mountPath: /var/lib/kube-proxy}]
      volumes: [{name: kube-proxy, configMap: {name: kube-proxy}}]
{{- end}}
