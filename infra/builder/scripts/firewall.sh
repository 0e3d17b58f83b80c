#!/bin/bash
# firewall.sh add|remove BRIDGE SUBNET host|router [PEER...]
# Lets peers and kind's network reach each other with their own addresses, and translates the network's other traffic.
# A router also forwards its peers' traffic to anywhere else. All rules are in two chains named after the bridge.
set -euo pipefail
action=$1 bridge=$2 subnet=$3 role=$4
shift 4
chain=$bridge

ipt() { iptables --wait "$@"; }
hooks=("filter DOCKER-USER" "nat POSTROUTING")

if [[ $action == remove ]]; then
  for hook in "${hooks[@]}"; do
    read -r table parent <<<"$hook"
    # Listing the table fails if iptables cannot be used, which must not pass for "already gone".
    rules=$(ipt -t "$table" -S)
    if grep -qx -- "-A $parent -j $chain" <<<"$rules"; then ipt -t "$table" -D "$parent" -j "$chain"; fi
    if grep -qx -- "-N $chain" <<<"$rules"; then
      ipt -t "$table" -F "$chain"
      ipt -t "$table" -X "$chain"
    fi
  done
  exit
fi

ensure() {
  local table=$1
  shift
  ipt -t "$table" -C "$chain" "$@" 2>/dev/null || ipt -t "$table" -A "$chain" "$@"
}

for table in filter nat; do
  ipt -t "$table" -S "$chain" >/dev/null 2>&1 || ipt -t "$table" -N "$chain"
done
for peer; do
  if [[ $role == router ]]; then
    ensure filter -s "$peer" -j ACCEPT
    ensure filter -d "$peer" -m conntrack --ctstate ESTABLISHED,RELATED -j ACCEPT
  else
    ensure filter -s "$peer" -o "$bridge" -j ACCEPT
  fi
  ensure nat -s "$subnet" -d "$peer" -j ACCEPT
done
ensure nat -s "$subnet" ! -o "$bridge" -j MASQUERADE
for hook in "${hooks[@]}"; do
  read -r table parent <<<"$hook"
  ipt -t "$table" -C "$parent" -j "$chain" 2>/dev/null || ipt -t "$table" -I "$parent" -j "$chain"
done
