version: 1
rules:
  - id: calico-empty-api-host
    confidence: confirmed
    permanent: true
    match:
      - 'error creating calico client: host must be a URL or a host:port pair'
      - 'services endpoint configmap * does not have all required information'
    hints:
      - 'host must be a URL or a host:port pair: "https://"'
    cause: >-
      Calico for Windows was given no address for the API server. The sig-windows-tools installer takes it from controlPlaneEndpoint in
      ConfigMap kube-system/kubeadm-config, and the operator from ConfigMap tigera-operator/kubernetes-services-endpoint.
    tellApart: that field or ConfigMap is missing.
    fix: |
      With the sig-windows-tools installer, add "controlPlaneEndpoint: HOST:6443" to ClusterConfiguration, and restart Calico:
        kubectl -n kube-system edit configmap kubeadm-config
        kubectl -n kube-system rollout restart daemonset calico-node-windows
      With the operator:
        kubectl -n tigera-operator create configmap kubernetes-services-endpoint --from-literal=KUBERNETES_SERVICE_HOST=HOST --from-literal=KUBERNETES_SERVICE_PORT=6443
    link: https://docs.tigera.io/calico/latest/getting-started/kubernetes/windows-calico/operator

  - id: calico-strict-affinity
    confidence: confirmed
    permanent: true
    match:
      - 'strict affinity should not be false'
      - 'Invalid StrictAffinity, it must be set to'
    cause: Calico's IPAM has strictAffinity off. A Windows node cannot borrow addresses, so Calico refuses to give its pods any.
    fix: |
      With Calico's API server:
        kubectl patch ipamconfigurations default --type merge --patch='{"spec":{"strictAffinity":true}}'
      Without it, patch ipamconfigs.crd.projectcalico.org in the same way, or in any shell:
        calicoctl ipam configure --strictaffinity=true
    link: https://docs.tigera.io/calico/latest/getting-started/kubernetes/windows-calico/operator

  - id: calico-rbac-forbidden
    permanent: true
    match:
      - 'projectcalico.org ... is forbidden: User "system:node:'
    hints:
      - 'Calico node initialisation failed, will retry'
    cause: Calico signs in with the kubelet's kubeconfig, as the node, and a node may not read Calico's resources.
    tellApart: the error before this line says that user system:node:NAME is forbidden.
    fix: Point Calico's KUBECONFIG at a file with the token of its own service account, not at the kubelet's.
    link: https://github.com/projectcalico/calico/issues/7445

  - id: calico-rbac-missing-verbs
    permanent: true
    match:
      - 'is forbidden: User "system:serviceaccount: * :calico-node" cannot'
      - 'is forbidden: User "system:serviceaccount: * :calico-cni-plugin" cannot'
    cause: Calico's service account lacks a permission. If it is calico-node, the ClusterRole of that name in the sig-windows-tools guide may have replaced the operator's fuller one.
    fix: >-
      Grant the verb and the resource that the message names in a ClusterRole of another name, and bind it to that service account.
      The guide's role lacks ipamconfigs, ipamblocks, ipamhandles, blockaffinities, ipreservations, networksets, endpointslices, configmaps and nodes/status.
    link: https://github.com/kubernetes-sigs/sig-windows-tools/blob/28a4c4f4e9e0b65d4d1ed1841e11eca5a62bfafe/hostprocess/calico/kube-calico-rbac.yml

  - id: calico-token-expired
    match:
      - 'error getting ClusterInformation: connection is unauthorized: Unauthorized'
    cause: The API server no longer accepts the token in the kubeconfig of Calico's CNI plugin.
    fix: Restart the node's calico-node pod, which writes a new token, and check the node's clock.
    link: https://github.com/projectcalico/calico/issues/5712

  - id: calico-management-ip-timeout
    match:
      - 'timed out waiting for interface matching the management IP'
    cause: No adapter has the management address of Calico's HNS network. If that begins 169.254, the network took a self-assigned address at boot and kept it.
    fix: Restart Calico on the node, or reboot it again.
    link: https://docs.tigera.io/calico/latest/getting-started/kubernetes/windows-calico/troubleshoot

  - id: calico-vxlan-cross-subnet
    confidence: confirmed
    permanent: true
    match:
      - 'encapsulation VXLANCrossSubnet is not supported by Calico for Windows'
    cause: The IP pool uses cross-subnet VXLAN, which Windows does not implement. Traffic fails between nodes of one subnet.
    fix: Set the pool's encapsulation to VXLAN in Installation default.
    link: https://github.com/projectcalico/calico/issues/6322

  - id: calico-ipip-unsupported
    confidence: confirmed
    permanent: true
    match:
      - 'encapsulation IPIP is not supported by Calico for Windows'
      - 'encapsulation IPIPCrossSubnet is not supported by Calico for Windows'
    cause: The IP pool uses IP-in-IP, which Windows does not implement.
    fix: Set the pool's encapsulation to VXLAN, or to None with BGP, in Installation default.
    link: https://docs.tigera.io/calico/latest/getting-started/kubernetes/windows-calico/limitations

  - id: calico-service-cidrs-missing
    confidence: confirmed
    permanent: true
    match:
      - 'ServiceCIDRs must be provided when using Calico CNI on Windows'
    cause: The operator will not deploy Calico for Windows until it is told the cluster's Service range.
    fix: Set spec.serviceCIDRs in Installation default to the API server's --service-cluster-ip-range.
    link: https://docs.tigera.io/calico/latest/getting-started/kubernetes/windows-calico/operator

  - id: calico-bgp-remoteaccess-down
    hints:
      - 'BGP not established with'
    cause: A BGP peer does not answer. If it is a Windows node, it is unreachable, its RemoteAccess service is missing or stopped, or its confd is failing.
    tellApart: the address is a Windows node's, and Get-Service RemoteAccess there is not Running.
    fix: On that node, install and start RemoteAccess, allow TCP 179, and read confd's log.
    link: https://docs.tigera.io/calico/latest/getting-started/kubernetes/windows-calico/troubleshoot

  - id: calico-windows-block-exhausted
    hints:
      - 'failed to request 1 IPv4 addresses. IPAM allocated only 0'
    cause: A Windows node has one block of addresses, less four, and cannot borrow from others.
    tellApart: the node is a Windows one with about 60 pods, and calicoctl ipam show --show-blocks shows free addresses elsewhere.
    fix: Run fewer pods on the node, or move to a pool with larger blocks (a lower blockSize).
    link: https://docs.tigera.io/calico/latest/getting-started/kubernetes/windows-calico/limitations

  - id: calico-boot-network-race
    hints:
      - 'plugin type="calico" ... <0x803b0002>'
    cause: Calico's start-up script may have deleted the HNS network under pods that started just after boot.
    tellApart: only pods that started in the node's first minutes fail.
    fix: Delete those pods, so that they are made again.
    link: https://github.com/projectcalico/calico/pull/13049
