# Each platform's stock objects, written from its source, and then with one true fault. None was recorded on the platform.

# cluster-api-provider-azure, templates/addons/calico/values.yaml and templates/addons/windows/calico.
- name: stock CAPZ
  objects:
    - &capzNode
      apiVersion: v1
      kind: Node
      metadata: {name: windows-1, labels: {kubernetes.io/os: windows}, annotations: {cluster.x-k8s.io/cluster-name: capz}}
      spec: {providerID: "azure:///subscriptions/s/windows-1"}
      status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.4, kernelVersion: 10.0.20348.4052}}
    - &installation
      apiVersion: operator.tigera.io/v1
      kind: Installation
      metadata: {name: default}
      spec:
        cni: {type: Calico, ipam: {type: Calico}}
        serviceCIDRs: [10.96.0.0/12]
        calicoNetwork: {bgp: Disabled, mtu: 1350, windowsDataplane: HNS, ipPools: [{cidr: 192.168.0.0/16, encapsulation: VXLAN}]}
    - &endpoint {apiVersion: v1, kind: ConfigMap, metadata: {namespace: tigera-operator, name: kubernetes-services-endpoint},
       data: {KUBERNETES_SERVICE_HOST: api.example, KUBERNETES_SERVICE_PORT: "6443"}}
    - &pool {apiVersion: crd.projectcalico.org/v1, kind: IPPool, metadata: {name: default-ipv4-ippool}, spec: {cidr: 192.168.0.0/16, vxlanMode: Always, ipipMode: Never}}
    - &strict {apiVersion: crd.projectcalico.org/v1, kind: IPAMConfig, metadata: {name: default}, spec: {strictAffinity: true}}

- name: stock CAPZ without strict affinity
  want: [calico-strict-affinity error confirmed windows-1 windows-2]
  objects: [*capzNode, *installation, *endpoint, *pool, {apiVersion: crd.projectcalico.org/v1, kind: IPAMConfig, metadata: {name: default}, spec: {autoAllocateBlocks: true}}]

# AgentBaker. kube-proxy is a service on its Windows nodes.
- name: stock AKS
  objects:
    - &aksNode
      apiVersion: v1
      kind: Node
      metadata: {name: windows-1, labels: {kubernetes.io/os: windows, kubernetes.azure.com/cluster: MC_group}}
      spec: {providerID: "azure:///subscriptions/s/windows-1"}
      status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.4, kernelVersion: 10.0.20348.4052}}
    - {apiVersion: apps/v1, kind: DaemonSet, metadata: {namespace: kube-system, name: kube-proxy},
       spec: {template: {spec: {hostNetwork: true, nodeSelector: {kubernetes.io/os: linux}, containers: [{name: kube-proxy, image: "mcr.microsoft.com/oss/kubernetes/kube-proxy:v1.33.4"}]}}}}

- name: stock AKS with kube-proxy down
  want: [kube-proxy-not-running error confirmed linux-1]
  objects:
    - *aksNode
    - apiVersion: v1
      kind: Pod
      metadata: {namespace: kube-system, name: kube-proxy-x1, ownerReferences: [{kind: DaemonSet, name: kube-proxy, controller: true}]}
      spec: {nodeName: linux-1, hostNetwork: true, containers: [{name: kube-proxy, image: "mcr.microsoft.com/oss/kubernetes/kube-proxy:v1.33.4"}]}
      status: {phase: Running, containerStatuses: [{name: kube-proxy, state: {waiting: {reason: CrashLoopBackOff}}}]}

# The user guide's windows-support.adoc, with an access entry for the Windows nodes' role.
- name: stock EKS
  objects:
    - &eksNode
      apiVersion: v1
      kind: Node
      metadata: {name: windows-1, labels: {kubernetes.io/os: windows}}
      spec: {providerID: "aws:///eu-west-1a/i-1"}
      status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.4-eks-99d6cc0, kernelVersion: 10.0.20348.4052}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: aws-auth}, data: {mapRoles: "- groups: [system:nodes]"}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: amazon-vpc-cni}, data: {enable-windows-ipam: "true"}}

- name: stock EKS whose DNS is scaled to zero
  want: [cluster-dns-down error confirmed]
  objects:
    - *eksNode
    - &dns {apiVersion: v1, kind: Service, metadata: {namespace: kube-system, name: kube-dns, labels: {k8s-app: kube-dns}}, spec: {selector: {k8s-app: kube-dns}}}
    - &noDNSPods {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: kube-system, name: kube-dns, labels: {k8s-app: kube-dns}}, spec: {replicas: 0}}

# Google's page "About Cloud DNS for GKE".
- name: stock GKE with Cloud DNS
  objects:
    - &gkeNode
      apiVersion: v1
      kind: Node
      metadata: {name: windows-1, labels: {kubernetes.io/os: windows, cloud.google.com/gke-nodepool: windows}}
      spec: {providerID: "gce://project/zone/windows-1", taints: [{key: node.kubernetes.io/os, value: windows, effect: NoSchedule}]}
      status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.4, kernelVersion: 10.0.20348.4052}}
    - *dns
    - *noDNSPods

- name: stock GKE whose kube-dns is wanted and not ready
  want: [cluster-dns-down error confirmed]
  objects:
    - *gkeNode
    - *dns
    - {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: kube-system, name: kube-dns, labels: {k8s-app: kube-dns}}, spec: {replicas: 2}}

# windows-machine-config-operator, docs/setup-hybrid-OVNKubernetes-cluster.md. On vSphere it needs a port of its own.
- name: stock OpenShift
  objects:
    - apiVersion: v1
      kind: Node
      metadata: {name: windows-1, labels: {kubernetes.io/os: windows, node.openshift.io/os_id: Windows}}
      spec: {providerID: "vsphere://4210", taints: [{key: os, value: Windows, effect: NoSchedule}]}
      status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.4, kernelVersion: 10.0.20348.4052}}
    - &network {apiVersion: operator.openshift.io/v1, kind: Network, metadata: {name: cluster},
       spec: {defaultNetwork: {ovnKubernetesConfig: {hybridOverlayConfig: {hybridOverlayVXLANPort: 9898}}}}}

- name: stock OpenShift with Server 2019 on that port
  want: [ovn-custom-vxlan-port-unsupported error confirmed windows-1]
  objects:
    - *network
    - {apiVersion: v1, kind: Node, metadata: {name: windows-1, labels: {kubernetes.io/os: windows, node.openshift.io/os_id: Windows}},
       status: {nodeInfo: {kernelVersion: 10.0.17763.7314}}}

# rke2, pkg/windows/calico.go. Its Windows nodes run Calico and kube-proxy as processes.
- name: stock RKE2
  objects:
    - &rke2Node
      apiVersion: v1
      kind: Node
      metadata: {name: windows-1, labels: {kubernetes.io/os: windows}}
      status: {conditions: [{type: Ready, status: "True"}], nodeInfo: {kubeletVersion: v1.33.4+rke2r1, kernelVersion: 10.0.20348.4052}}
    - &chart {apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {namespace: kube-system, name: rke2-calico}}
    - *pool
    - *strict

- name: stock RKE2 with a pool of IP-in-IP
  want: [calico-ipip-unsupported error confirmed]
  objects:
    - *rke2Node
    - *chart
    - *strict
    - {apiVersion: crd.projectcalico.org/v1, kind: IPPool, metadata: {name: default-ipv4-ippool}, spec: {cidr: 10.42.0.0/16, vxlanMode: Never, ipipMode: Always}}
