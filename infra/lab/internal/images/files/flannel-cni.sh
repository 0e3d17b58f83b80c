#!/bin/sh
# Does the job of Flannel's CNI plugin: hands the node's subnet to the bridge plugin.
if [ "$CNI_COMMAND" = VERSION ]; then
	exec /opt/cni/bin/bridge
fi
if [ ! -r /run/flannel/subnet.env ]; then
	[ "$CNI_COMMAND" = DEL ] && exit 0
	echo '{"code": 999, "msg": "loadFlannelSubnetEnv failed: open /run/flannel/subnet.env: no such file or directory"}'
	exit 1
fi
# The result must be of the version that was asked for, which differs between Flannel's manifests.
version=$(sed -n 's/.*"cniVersion": *"\([^"]*\)".*/\1/p')
# shellcheck source=/dev/null
. /run/flannel/subnet.env
read -r ipv6_subnet </etc/cni/ipv6-subnet
ipv6_range=${ipv6_subnet:+', [{"subnet": "'$ipv6_subnet'"}]'}
result=$(
	/opt/cni/bin/bridge <<EOF
{
  "cniVersion": "$version", "name": "cbr0", "type": "bridge",
  "isDefaultGateway": true, "hairpinMode": true, "mtu": $FLANNEL_MTU,
  "ipam": {"type": "host-local", "ranges": [[{"subnet": "${FLANNEL_SUBNET%.*}.0/${FLANNEL_SUBNET#*/}"}]$ipv6_range], "routes": [{"dst": "$FLANNEL_NETWORK"}]}
}
EOF
)
status=$?
# The bridge plugin announces an address before its port forwards, so neighbours would keep an earlier pod's adapter for up to a minute.
if [ "$CNI_COMMAND:$status" = ADD:0 ]; then
	address=${result#*'"address": "'}
	busybox nsenter --net="$CNI_NETNS" busybox arping -q -U -c 1 -I "$CNI_IFNAME" "${address%%/*}" </dev/null >/dev/null 2>&1 &
fi
printf %s "$result"
exit $status
