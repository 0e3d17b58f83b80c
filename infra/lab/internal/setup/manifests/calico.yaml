# Through the Service, Calico would race with kube-proxy.
apiVersion: v1
kind: ConfigMap
metadata: {name: kubernetes-services-endpoint, namespace: kube-system}
data: {KUBERNETES_SERVICE_HOST: "{{.APIHost}}", KUBERNETES_SERVICE_PORT: "{{.APIPort}}"}
---
apiVersion: crd.projectcalico.org/v1
kind: IPAMConfig
metadata: {name: default}
spec: {autoAllocateBlocks: true, strictAffinity: true}
