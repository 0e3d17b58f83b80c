#!/bin/sh -e
# Runs what the services of Calico's image do with VXLAN, where there is no BGP.
calico-node -startup
calico-node -allocate-tunnel-addrs -allocate-tunnel-addrs-run-once
calico-node -complete-startup &
calico-node -monitor-token &
export FELIX_FELIXHOSTNAME="$NODENAME" FELIX_DATASTORETYPE="$DATASTORE_TYPE"
# Felix exits to take in a new configuration.
while :; do
	calico-node -felix || sleep 1
done
