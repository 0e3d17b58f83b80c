# Causes that show only in traffic. Each is a candidate of a pattern in patterns.yaml, and tellApart is what would confirm it.
# "only" lists what must not be known to be false for the cause to be offered. Causes and fixes are model-labelled from the linked pages.

# Between nodes
- id: overlay-port-blocked
  cause: A firewall on a node, or a security group or router between the nodes, drops the overlay's packets.
  tellApart: The nodes reach each other's own addresses, and a capture (tcpdump or pktmon) shows the overlay's packets leaving one and not arriving at the other.
  fix: "Allow the overlay in both directions between all nodes: UDP 4789 for VXLAN, UDP 6081 for Geneve, TCP 179 for BGP."
  link: https://kubernetes.io/docs/tasks/debug/debug-cluster/windows/
- id: overlay-settings-differ
  cause: The nodes disagree about the overlay's port or network identifier, perhaps because one still has the interface that it made under an earlier configuration.
  tellApart: The id and dstport in "ip -d link show type vxlan" on Linux differ between nodes, or from the VSID in Get-HnsNetwork and port 4789 on Windows.
  fix: Use one VNI of 4096 or more and port 4789 everywhere, then remove the old interface or HNS network and restart the CNI.
  link: https://github.com/flannel-io/flannel/blob/master/Documentation/backends.md
- id: route-to-node-missing
  cause: A node has no route or tunnel entry for another node's pods, because its CNI agent missed that node or has stopped following the API server.
  tellApart: The other node's pod range is missing from "ip route" on Linux, or from Get-NetRoute and the HNS network's policies on Windows.
  fix: Restart the CNI's agent on the node that lacks the route.
  link: https://kubernetes.io/docs/tasks/debug/debug-cluster/windows/
- id: network-policy-denies
  cause: A network policy that applies to every namespace denies the traffic.
  tellApart: "\"kubectl get networkpolicies -A\", or the CNI's own cluster-wide policies, show a default denial."
  fix: Exempt the namespaces labelled app.kubernetes.io/managed-by=hybrid-e2e.
  link: https://kubernetes.io/docs/concepts/services-networking/network-policies/
- id: mac-spoofing-disabled
  only: [windows]
  cause: The hypervisor drops frames that do not carry the virtual machine's own MAC address, as pods' frames may not.
  tellApart: The nodes are virtual machines, pods on one node reach each other, and "Get-VMNetworkAdapter | Select MacAddressSpoofing" on a Hyper-V host says Off.
  fix: Allow MAC spoofing (on vSphere, forged transmits) on every node's adapter. With Antrea in noEncap mode, upgrading is enough.
  link: https://kubernetes.io/docs/tasks/debug/debug-cluster/windows/
- id: aws-source-dest-check
  only: [aws]
  cause: The source/destination check of AWS stops nodes from forwarding for their pods.
  tellApart: The cluster is on AWS, pod traffic is not encapsulated, and the nodes' interfaces have SourceDestCheck set.
  fix: Turn the check off on every node's interface.
  link: https://docs.tigera.io/calico/latest/getting-started/kubernetes/windows-calico/troubleshoot
- id: azure-missing-pod-routes
  only: [azure]
  cause: Azure has no routes for the nodes' pod ranges.
  tellApart: The cluster is on Azure, pod traffic is not encapsulated (Flannel's host-gw), and the subnet's route table lacks those ranges.
  fix: Add a user-defined route for each node's pod range, or use an overlay.
  link: https://learn.microsoft.com/en-us/virtualization/windowscontainers/kubernetes/common-problems
- id: vsphere-vxlan-port-conflict
  only: [vsphere]
  cause: vSphere's own overlay also uses UDP 4789, and takes the cluster's packets.
  tellApart: Nodes on one ESXi host reach each other's pods, and nodes on different hosts do not.
  fix: Move vSphere's overlay to another port. OVN's hybrid overlay can move its own.
  link: https://learn.microsoft.com/en-us/virtualization/windowscontainers/kubernetes/common-problems
- id: vxlan-checksum-offload
  only: [vsphere]
  cause: The VXLAN offload of the Linux nodes' VMXNET3 adapters spoils packets on port 4789.
  tellApart: Ping between pods on different nodes works while TCP and UDP fail, between Linux nodes too.
  fix: On each Linux node, run "ethtool -K ADAPTER tx-udp_tnl-segmentation off tx-udp_tnl-csum-segmentation off", and make it permanent.
  link: https://github.com/projectcalico/calico/issues/4727
- id: mtu-too-large
  cause: Pods send packets that, with the overlay's header, are larger than the network between the nodes carries, and nothing tells them so.
  tellApart: Between the nodes, "ping -M do -s 1472" (Linux) or "ping -f -l 1472" (Windows) fails while a smaller size works.
  fix: Set the pods' MTU to the underlay's less the overlay's header (50 bytes for VXLAN), or raise the underlay's. Then recreate the pods.
  link: https://github.com/docker/for-win/issues/3972
- id: segmentation-offload-broken
  cause: An adapter's segmentation or coalescing offload spoils large encapsulated packets.
  tellApart: Pings of full size pass, and the transfer works once the offload is off (ethtool -K, Disable-NetAdapterLso, Disable-NetAdapterRsc).
  fix: Update the adapter's driver, or leave the offload off.
- id: protocol-filtered
  cause: A firewall, security group or network policy admits one protocol between pods and not the other.
  tellApart: A capture on both nodes shows where the packets end, and a rule there counts them.
  fix: Allow both TCP and UDP between the pod ranges.
- id: lossy-link
  cause: The link or the adapter of a node drops packets.
  tellApart: Pings between the nodes' own addresses are lost too, or "ip -s link" or Get-NetAdapterStatistics counts drops.
  fix: Repair the link, or update the adapter's driver.
- id: node-overloaded
  cause: A node is short of processor time or of connection tracking entries, or something limits its rate of packets.
  tellApart: The loss follows the node's load, or its kernel log says that the conntrack table is full.
  fix: Lighten the node's load or raise the limit, and run again.
- id: new-connections-filtered
  cause: A firewall, a security agent or a rate limit on the node rejects or drops some new connections.
  tellApart: A capture on the node (pktmon, tcpdump) shows the first packet arrive, and then a reset or nothing, and a rule there counts it.
  fix: Exempt the pod and Service ranges from that rule or agent.
- id: long-connections-filtered
  cause: A firewall, a security agent or a rate limit ends or slows a connection after some packets or bytes.
  tellApart: The connection ends at the same point each time, and a capture on both nodes shows a reset that neither pod sent, or a pause.
  fix: Exempt the pod ranges from that rule or agent.
- id: source-port-collision
  cause: A node that translates source addresses gives two connections the same port, and drops the first packet of one.
  tellApart: Only traffic that is masqueraded fails, and on Linux "conntrack -S" counts insert_failed.
  fix: Have the CNI and kube-proxy masquerade with --random-fully.
  link: https://github.com/kubernetes/kubernetes/issues/76699
- id: dns-replica-failing
  cause: One of the DNS server's pods is overloaded, or out of this node's reach.
  tellApart: Ask each DNS pod by its own address. One of them does not answer, and the failure rate is about its share.
  fix: Read that pod's log, and check the path to its node.
- id: azure-udp-port-65330
  only: [windows, azure]
  cause: Azure reserves UDP port 65330 and drops replies to it, and that port lies in Windows' ephemeral range.
  tellApart: The cluster is on Azure, only a rare single request is lost, and its source port is 65330.
  fix: Exclude that port from the dynamic range inside the container. The node's setting does not reach it.
  link: https://github.com/Azure/AKS/issues/2988

# HNS and its endpoints
- id: hns-restart-lost-endpoints
  only: [windows]
  cause: HNS restarted and lost the endpoints of pods that stay Running.
  tellApart: Pods made after the restart work, and Get-HnsEndpoint lacks the addresses of the others.
  fix: Recreate the pods on that node.
  link: https://github.com/projectcalico/calico/issues/5164
- id: calico-boot-network-race
  only: [windows, calico]
  cause: The CNI made the HNS network for early pods while Calico's start-up script was still deleting old networks.
  tellApart: Only pods that started just after the node booted fail, with errors about an HNS endpoint that was not found.
  fix: Recreate those pods.
  link: https://github.com/projectcalico/calico/pull/13049
- id: antrea-stale-ovs-after-reboot
  only: [windows, antrea]
  cause: The HNS network did not survive a reboot, which left Antrea a stale Open vSwitch bridge.
  tellApart: The failure began with a reboot, and "ovs-vsctl show" lists a bridge for which Get-HnsNetwork has no network.
  fix: Run Clean-AntreaNetwork.ps1 on the node, and start the agent again.
  link: https://github.com/antrea-io/antrea/blob/004c5e75a9759008d915c03cc1ce4a4407510239/docs/windows.md
- id: kube-proxy-hostname-override-missing
  only: [windows]
  cause: kube-proxy was started without --hostname-override, and deletes the endpoints of its own node's pods.
  tellApart: Pods work at first and lose their adapters later, and kube-proxy's command line lacks the flag.
  fix: Pass the node's name in --hostname-override.
  link: https://kubernetes.io/docs/tasks/debug/debug-cluster/windows/
- id: stale-source-vip
  only: [windows, flannel]
  cause: The node joined again with a new pod range, and kube-proxy still uses a source VIP from the old one.
  tellApart: The address in C:\k\SourceVip.json is outside the node's spec.podCIDR.
  fix: Delete SourceVip.json and SourceVipRequest.json from C:\k, and restart kube-proxy.
  link: https://learn.microsoft.com/en-us/virtualization/windowscontainers/kubernetes/common-problems
- id: stale-remote-endpoint-ip-reuse
  only: [windows]
  cause: A pod got an address last used on another node, and kube-proxy's remote endpoint for it is still in HNS.
  tellApart: Only that pod fails, and Get-HnsEndpoint shows its address twice, once with IsRemoteEndpoint.
  fix: Upgrade kube-proxy. Until then, remove the remote endpoint and recreate the pod.
  link: https://github.com/microsoft/Windows-Containers/issues/631

# Services
- id: hns-lb-missing
  only: [windows]
  cause: The Service's HNS load balancer could not be made or was removed, and kube-proxy does not make it again.
  tellApart: kube-proxy runs, and Get-HnsPolicyList has no entry with the Service's address.
  fix: Restart kube-proxy on that node.
  link: https://github.com/kubernetes/kubernetes/issues/135802
- id: kube-proxy-slow-sync
  cause: kube-proxy takes long to program its rules. On Windows each costs several calls to HNS, which adds up after a restart in a cluster with many Services.
  tellApart: The Services recover by themselves, and kube-proxy's log or its sync_proxy_rules_duration_seconds shows long syncs.
  fix: Upgrade kube-proxy and Windows, and check kube-proxy's minSyncPeriod.
  link: https://github.com/kubernetes/kubernetes/issues/109162
- id: ephemeral-port-exhaustion
  only: [windows]
  cause: Without DSR every HNS load balancer reserves ephemeral ports, and the node has none left.
  tellApart: The cluster has about 100 Services or more, and "netsh int ipv4 show excludedportrange tcp" covers most of the dynamic range.
  fix: Run kube-proxy with --enable-dsr=true, or widen the dynamic port range.
  link: https://learn.microsoft.com/en-us/virtualization/windowscontainers/kubernetes/common-problems
- id: lb-port-already-reserved
  only: [windows]
  cause: The Service's port is already reserved on the Windows host, so HNS cannot make its rule.
  tellApart: kube-proxy logs that the specified port already exists, and "netsh int ipv4 show excludedportrange tcp" holds that port.
  fix: Use another port, or a node image with the fix.
  link: https://github.com/microsoft/hcsshim/issues/1043
- id: stale-hns-lb-rules
  only: [windows]
  cause: kube-proxy left an HNS load balancer that points at the endpoints of pods which are gone.
  tellApart: The failure began when backends were replaced, and Get-HnsPolicyList refers to endpoints that Get-HnsEndpoint lacks.
  fix: Upgrade kube-proxy to the latest patch release. Restarting it clears the rules for now.
  link: https://github.com/kubernetes/kubernetes/issues/112836
- id: hns-lb-update-ignored
  only: [windows]
  cause: On Windows Server 2025, kube-proxy 1.31 and later changes a load balancer with a call that HNS 15.4 ignores.
  tellApart: The first backends get traffic and those added later get none, until kube-proxy restarts.
  fix: Upgrade kube-proxy to the latest patch release.
  link: https://github.com/kubernetes/kubernetes/issues/131466
- id: shared-endpoint-deleted
  only: [windows]
  cause: kube-proxy may have deleted an HNS endpoint with one Service while another Service still used it. This cause is not established.
  tellApart: The failure began when a second Service of the same pod was deleted, and the Service still works from the pod's own node.
  fix: Restart kube-proxy, and upgrade it.
  link: https://github.com/kubernetes/kubernetes/issues/76316
- id: etp-local-clusterip-missing
  only: [windows]
  cause: kube-proxy 1.26 makes no ClusterIP rule for a Service with externalTrafficPolicy Local on a node without a backend.
  tellApart: kube-proxy logs "Skipped creating Hns LoadBalancer for cluster ip resources".
  fix: Upgrade kube-proxy to the latest patch release.
  link: https://github.com/kubernetes/kubernetes/issues/115783
- id: service-range-filtered
  cause: A firewall rule or a route on the node takes traffic for Service addresses before kube-proxy's rules do.
  tellApart: kube-proxy's rules list the Service (nft list ruleset, iptables-save or Get-HnsPolicyList), and connections to it still fail.
  fix: Remove the rule or the route, and check that no other network uses the Service range.
  link: https://kubernetes.io/docs/tasks/debug/debug-application/debug-service/
- id: stale-udp-flow
  cause: The node keeps sending a UDP flow to a backend that is gone.
  tellApart: A new source port works while the old one does not.
  fix: Upgrade kube-proxy, and have clients open a new socket after a timeout.
- id: service-misdirected
  cause: The Service's selector or endpoints were changed, by an admission policy or another controller, so that it leads to other pods.
  tellApart: "\"kubectl get endpointslices\" in the run's namespace shows the pod that answered under that Service. Keep the namespace to look."
  fix: Exempt the run's namespace from whatever rewrites Services and EndpointSlices.
- id: address-translated-wrongly
  cause: A stale or foreign rule on a node sends the address to another pod, or another host holds the same address.
  tellApart: The EndpointSlices are right, and the node's rules (nft list ruleset, iptables-save or Get-HnsPolicyList) are not.
  fix: Remove the rule, and restart kube-proxy on that node.
- id: stale-neighbour-entry
  cause: The new pod's announcement of its address was lost, so its node and the pods there still send to the earlier pod's MAC address.
  tellApart: The pod works within a minute, and until then "ip neigh" on its node shows another MAC address than the pod has.
  fix: Have the CNI announce the address once the pod's port forwards, or use an IPAM that does not give a freed address out again at once.
- id: backend-not-in-service
  cause: A backend is missing from the Service's endpoints, or the Service prefers some backends to others.
  tellApart: The Service's EndpointSlices lack the pod, or it has gained sessionAffinity, trafficDistribution or a traffic policy of Local.
  fix: Exempt the run's namespace from whatever rewrites Services.
- id: api-server-port-blocked
  cause: A firewall in front of the API server admits the nodes' addresses and not the pods'.
  tellApart: From the pod, the addresses in "kubectl get endpointslices kubernetes" do not answer either.
  fix: Allow the pod range to reach the API server's port, or have pods' traffic to it masqueraded.
- id: session-affinity-breaks-lb
  only: [windows]
  cause: A defect in the packet filter of Windows Server 2022 breaks LoadBalancer Services with sessionAffinity ClientIP.
  tellApart: The same Service works without session affinity, and its backends answer directly.
  fix: Drop session affinity until Windows is updated.
  link: https://github.com/Azure/AKS/issues/3856
- id: host-port-not-mapped
  cause: The CNI does not map host ports.
  tellApart: Only the hostPort specs fail, and the node's CNI configuration lacks the portMappings capability.
  fix: Add that capability, with the portmap plugin on Linux and CNI plugins 0.8.6 or later on Windows. Or pass --feature host-port=false.
  link: https://learn.microsoft.com/en-us/virtualization/windowscontainers/kubernetes/common-problems
- id: dns-tcp-blocked
  cause: A firewall admits DNS over UDP only, so an answer that needs TCP never comes.
  tellApart: Only large answers fail, and a pod cannot connect to TCP port 53 of the cluster's DNS.
  fix: Allow TCP 53, as well as UDP, from all pods to the DNS pods.
- id: host-firewall-drops-pods
  cause: A firewall on or between the nodes drops traffic between a node's address and pods.
  tellApart: The same port answers another node's own address, and the firewall's counters rise with each probe.
  fix: Allow traffic between the pod range and the nodes. If it is shut out on purpose, skip these specs.
- id: dsr-hairpin
  only: [windows]
  cause: With DSR a pod's endpoint needs a loopback policy to reach itself through a Service, and the CNI added none. RKE2 and OpenShift ship that way, and write the CNI's file themselves.
  tellApart: kube-proxy runs with --enable-dsr, and the CNI's configuration lacks loopbackDSR or windows_loopback_DSR.
  fix: Turn that setting on or upgrade the CNI, then recreate the pods. Or turn DSR off.
  link: https://github.com/projectcalico/calico/issues/5522
- id: antrea-hairpin-arp
  only: [windows, antrea]
  cause: The pod may be asking by ARP for Antrea's hairpin address, which no flow answers. This cause is not established.
  tellApart: A capture in the pod shows ARP requests for a link-local address that get no reply.
  fix: Upgrade Antrea.
  link: https://github.com/antrea-io/antrea/issues/4486
- id: hairpin-mode-off
  cause: The pod's bridge port does not send a frame back to where it came from.
  tellApart: On a Linux node, "bridge -d link" shows "hairpin off" for the pod's port.
  fix: Set hairpinMode in the CNI's configuration, and recreate the pods.
  link: https://kubernetes.io/docs/tasks/debug/debug-application/debug-service/
- id: etp-local-needs-dsr
  only: [windows]
  cause: Windows honours externalTrafficPolicy Local, and keeps the client's address, only with DSR.
  tellApart: kube-proxy's log shows that it runs without --enable-dsr.
  fix: Run kube-proxy with --enable-dsr=true.
  link: https://github.com/kubernetes/kubernetes/issues/62046
- id: networkpolicy-needs-dsr
  only: [windows]
  cause: Without DSR, traffic from a Windows pod through a Service carries the node's address, which a policy's selectors do not match.
  tellApart: Under the same policy the pod's own address works, and so does the Service from a Linux pod.
  fix: Run kube-proxy with --enable-dsr=true. Allowing the nodes' addresses is a way round.
  link: https://github.com/aws/amazon-vpc-cni-plugins/issues/59
- id: policy-not-enforced
  cause: The CNI does not enforce NetworkPolicy on that system, or its policy agent is not running.
  tellApart: Denied traffic passes, and allowed traffic does too.
  fix: Run a policy agent that supports the system, such as Calico's Felix or Antrea.
  link: https://kubernetes.io/docs/concepts/services-networking/network-policies/
- id: policy-update-resets-connections
  only: [windows]
  cause: HNS can reset a pod's connections when its access rules are programmed again.
  tellApart: Open connections are reset at the moment that a policy or its pods change, or Felix restarts. New ones work.
  fix: None is documented. Have clients reconnect, and keep policies' selectors narrow.
  link: https://docs.tigera.io/calico/latest/getting-started/kubernetes/windows-calico/limitations

# DNS
- id: dns-blocked-by-security-group
  cause: A firewall or security group does not admit port 53 from these nodes to the nodes that run the cluster's DNS.
  tellApart: From the pod, a query sent straight to a DNS pod's address fails too, while other ports of pods on that node answer.
  fix: Allow UDP and TCP 53 between the nodes and from the pod range.
  link: https://github.com/aws-ia/terraform-aws-eks-blueprints/issues/217
- id: dns-server-wrong
  cause: Pods are given another DNS server or domain than the cluster's.
  tellApart: Get-DnsClientServerAddress or /etc/resolv.conf in the pod does not show the DNS Service's address.
  fix: Correct clusterDNS and clusterDomain in the kubelet's configuration and, on Windows, the dns section of the CNI's.
  link: https://kubernetes.io/docs/concepts/services-networking/dns-pod-service/#dns-windows
- id: dns-records-missing
  cause: The cluster's DNS answers, but does not know the name, because it cannot follow Services and EndpointSlices.
  tellApart: The answer is "no such host" and not a timeout, and CoreDNS logs errors from its kubernetes plugin.
  fix: Read the log of CoreDNS, and check its permissions and its Corefile.
  link: https://kubernetes.io/docs/tasks/administer-cluster/dns-debugging-resolution/
- id: dns-suffix-missing
  cause: The pod has no search suffix for its namespace. On Windows it is the CNI that sets it.
  tellApart: "\"ipconfig /all\" or /etc/resolv.conf in the pod lacks NAMESPACE.svc.cluster.local."
  fix: 'Add "capabilities": {"dns": true} to the CNI''s configuration on Windows, and recreate the pods. Full names work meanwhile.'
  link: https://github.com/microsoft/SDN/issues/150
- id: dns-partial-name-unsupported
  only: [windows]
  cause: Windows takes any name with a dot as complete. This is a documented limit, not a fault.
  tellApart: The name that fails has a dot, such as service.namespace, and the full name resolves.
  fix: Use the full name.
  link: https://kubernetes.io/docs/concepts/services-networking/dns-pod-service/#dns-windows

# From outside
- id: nodeport-firewalled
  cause: A firewall on the node, or a security group in front of it, drops the NodePort range.
  tellApart: The same Service answers at its ClusterIP from a pod on that node, and the connection times out instead of being refused.
  fix: "Allow TCP and UDP 30000-32767. On Windows: New-NetFirewallRule -DisplayName NodePorts -Protocol TCP -LocalPort 30000-32767"
  link: https://kubernetes.io/docs/reference/networking/ports-and-protocols/
- id: nodeport-equals-port
  only: [windows]
  cause: Before Kubernetes 1.15, kube-proxy on Windows makes no rule for a NodePort that equals the Service's port.
  tellApart: The Service's port and nodePort are the same number.
  fix: Upgrade kube-proxy, or use different numbers.
  link: https://github.com/kubernetes/kubernetes/pull/78874
- id: nodeport-needs-local-pod
  only: [windows]
  cause: A Windows node forwards NodePorts only while at least one pod runs on it.
  tellApart: The node has no running pod other than HostProcess ones.
  fix: Keep a pod on the node.
  link: https://learn.microsoft.com/en-us/virtualization/windowscontainers/kubernetes/common-problems
- id: forwarding-not-masqueraded
  cause: The node does not forward the traffic to other nodes, or forwards it with the client's address, so that the reply takes another way.
  tellApart: The Service has gained externalTrafficPolicy Local, or a capture on the backend's node shows the client's own address.
  fix: Use externalTrafficPolicy Cluster. Check the FORWARD chain on Linux, and kube-proxy's --source-vip on a Windows overlay.
  link: https://kubernetes.io/docs/tutorials/services/source-ip/
- id: outbound-nat-exception-missing
  only: [windows]
  cause: The client's range is not in the CNI's OutBoundNAT exceptions, so the pod's replies are translated to the node's address.
  tellApart: The same client reaches Linux pods, and its range is missing from ExceptionList in Get-HnsEndpoint.
  fix: List every internal range as an exception, and recreate the pods.
  link: https://github.com/Azure/AKS/issues/1859
- id: lb-healthcheck-not-forwarded
  only: [windows]
  cause: The load balancer addresses its health checks to the Service's own address, and Windows nodes drop them.
  tellApart: The load balancer shows every Windows node as unhealthy.
  fix: Run kube-proxy with --forward-healthcheck-vip and --root-hnsendpoint-name.
  link: https://github.com/kubernetes/kubernetes/pull/99287
- id: healthcheck-port-collision
  only: [windows]
  cause: kube-proxy's own listener on port 10256 may collide with the health check rule that it asks of HNS. This cause is not established.
  tellApart: kube-proxy logs "Healthcheck loadbalancer policy creation failed".
  fix: Turn --forward-healthcheck-vip off if the load balancer does not need it.
  link: https://github.com/kubernetes/community/issues/8883
- id: lb-address-not-announced
  cause: Nothing announces or routes the load balancer's address to a node, or a firewall in front of it drops the traffic.
  tellApart: The Service's NodePort answers from the same client, and "arping ADDRESS" on the nodes' network gets no reply or the cloud's rules lack the port.
  fix: Read the events of the Service and the log of the load balancer's controller.
  link: https://metallb.io/troubleshooting/
- id: lb-controller-failing
  cause: The load balancer's controller is not running, or is out of addresses, quota or permissions.
  tellApart: The Service's events give the controller's error. With no event at all, no controller has looked at it.
  fix: Read the log of cloud-controller-manager or of MetalLB's controller.
  link: https://kubernetes.io/docs/concepts/services-networking/service/#loadbalancer
- id: ingress-controller-cut-off
  cause: A firewall or policy keeps the ingress controller from those backends. A controller on the host's network sends from the node's address, which pods' rules may not admit.
  tellApart: From the controller's own pod or node, a request to a backend pod's address fails, while one from another pod works.
  fix: Allow traffic from the controller's addresses to the pod ranges of those nodes.
- id: ingress-controller-down
  cause: The ingress controller is not running, or its own Service is not reachable from outside.
  tellApart: No host name gets any HTTP answer at the Ingress's address, not even 404.
  fix: Check the controller's pods, its Service and its log.
  link: https://kubernetes.io/docs/concepts/services-networking/ingress-controllers/
- id: ingress-rule-not-applied
  cause: The controller did not take the Ingress, or another Ingress or a default backend takes its requests.
  tellApart: The Ingress's class is not the controller's, or "kubectl get ingresses -A" shows a rule with no host.
  fix: Use the controller's IngressClass, and read its log for rules that it refused.
  link: https://kubernetes.io/docs/concepts/services-networking/ingress/
- id: ingress-certificate-not-used
  cause: The controller did not load the Ingress's Secret, or TLS ends at a load balancer in front of it.
  tellApart: The handshake completes, with the certificate of another name or authority.
  fix: Let the controller read Secrets in every namespace, and read its log for the one that it refused.
  link: https://kubernetes.io/docs/concepts/services-networking/ingress/#tls
- id: ingress-tls-port-closed
  cause: The controller, its Service or a firewall has no port for TLS, or has another than 443.
  tellApart: The connection is refused or times out before any handshake.
  fix: Open the port, or name it with --ingress-tls-address.
- id: gateway-listener-unsupported
  cause: The Gateway's controller is not running, or takes listeners only on the ports on which it listens itself, as Traefik does.
  tellApart: The Gateway has no conditions, or its listener has the reason PortUnavailable.
  fix: Choose the class with --gateway-class and the listener's port with --gateway-port. If that is not the port that is exposed, add --gateway-address.
  link: https://gateway-api.sigs.k8s.io/reference/api-types/gateway/

# Out of the cluster
- id: outbound-nat-exception-too-wide
  only: [windows]
  cause: The destination is inside the CNI's OutBoundNAT exceptions, so packets keep the pod's address and get no reply.
  tellApart: The node reaches the destination, and ExceptionList in Get-HnsEndpoint covers it.
  fix: Take the destination out of the list, and recreate the pods.
  link: https://kubernetes.io/docs/tasks/debug/debug-cluster/windows/
- id: metadata-route-lost
  only: [windows, aws]
  cause: Making the virtual switch dropped the host's route to the instance metadata service.
  tellApart: Only the metadata address fails, from the host too, and Get-NetRoute has no route to it.
  fix: Add the route again on the vEthernet adapter.
  link: https://docs.tigera.io/calico/latest/getting-started/kubernetes/windows-calico/troubleshoot
- id: egress-filtered
  cause: A firewall or policy blocks the destination, or pods' traffic is not masqueraded.
  tellApart: The node cannot reach the destination either, or a capture on its uplink shows the pod's own address.
  fix: Allow the destination, and turn on the CNI's outgoing NAT.
- id: gmsa-domain-unreachable
  cause: The pod may be unable to find the Active Directory domain by name. This cause is not established.
  tellApart: In the pod, "nltest /sc_verify:DOMAIN" says ERROR_NO_LOGON_SERVERS, and Resolve-DnsName fails for the domain.
  fix: Forward the domain's zone from the cluster's DNS to the domain controllers.
  link: https://github.com/microsoft/SDN/issues/339
- id: gmsa-shared-identity-race
  cause: Containers that present the same gMSA identity cancel each other's session with the domain controller.
  tellApart: It fails now and then, and only while more than one container uses the account.
  fix: Give each container a host name of its own.
  link: https://github.com/microsoft/Windows-Containers/issues/405

# Pods that do not start
- id: win-overlay-api-version
  only: [windows, flannel]
  cause: The win-overlay plugin defaults to version 1 of the HNS API, which works only with Docker.
  tellApart: The node runs containerd, and the CNI's configuration names win-overlay without apiVersion 2.
  fix: Set apiVersion to 2 in the CNI's configuration.
  link: https://github.com/containernetworking/plugins/issues/1229
- id: runtime-hangs
  cause: The container runtime or the CNI plugin hangs without an error, or is still pulling the pause image.
  tellApart: The pod has no warning event, and the kubelet's or containerd's log shows a RunPodSandbox that has not returned.
  fix: Give those logs to "hybrid-e2e explain". Restarting containerd, and on Windows HNS, often frees it.
- id: registry-unreachable
  cause: The node cannot reach the registry, may not pull the image, or pulls it too slowly.
  tellApart: "\"crictl pull IMAGE\" on the node fails in the same way."
  fix: Mirror the images of "hybrid-e2e list images", or give the run a pull secret.
