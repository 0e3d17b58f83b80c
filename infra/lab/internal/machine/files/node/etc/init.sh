#!/bin/sh
# Process 1 of a node: keeps containerd and the kubelet running, and reaps orphans.
keep() {
	while :; do
		"$@"
		sleep 1
	done
}

# Pods outweigh the node's own processes, as on a real node, or starting some pods would starve the rest.
weigh_pods() { mkdir -p "$1/k8s.io" && echo "$3" >"$1/k8s.io/$2"; }
for shares in /sys/fs/cgroup/cpu*/cpu.shares; do
	if [ -e "$shares" ]; then weigh_pods "${shares%/*}" cpu.shares 16384; else weigh_pods /sys/fs/cgroup cpu.weight 1600; fi
done

# Up to 24 nodes share a few cores, where a second thread only spins and memory is cheaper than collection.
export GOMAXPROCS=1 GOGC=200

keep containerd --config /etc/containerd/config.toml &
until [ -S /run/containerd/containerd.sock ]; do sleep 0.1; done
keep kubelet --config /etc/kubernetes/kubelet.yaml --kubeconfig /etc/kubernetes/kubelet.conf \
	--node-ip '{{.Node.Address}}' --node-labels '{{.Labels}}' --housekeeping-interval 1m &
# Calico enforces policies itself.
if [ -z '{{.Shape.CalicoVersion}}' ]; then
	keep netpol -kubeconfig /etc/kubernetes/kubelet.conf -node '{{.Node.Name}}' -services '{{.Services}}' &
fi
wait
