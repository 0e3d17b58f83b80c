#!/bin/bash
# install-docker.sh USER MODULE...
# Readies a new Ubuntu VM for kind: Docker from Ubuntu's own archive, the kernel modules that nodes share, and forwarding.
set -euo pipefail
user=$1
shift

# Status 2 means that cloud-init finished with warnings.
if command -v cloud-init >/dev/null; then cloud-init status --wait >/dev/null || (($? == 2)) || {
  cloud-init status --long
  exit 1
}; fi

apt_install() {
  # Ubuntu's automatic updates hold apt's locks for a while after the first boot.
  for attempt in 1 2 3 4 5 6; do
    if apt-get -q update && DEBIAN_FRONTEND=noninteractive apt-get -qy -o DPkg::Lock::Timeout=600 install "$@"; then return; fi
    ((attempt == 6)) || sleep 10
  done
  return 1
}

command -v docker >/dev/null || apt_install docker.io
# Cloud kernels keep some modules in a package of their own.
modprobe --all "$@" || { apt_install "linux-modules-extra-$(uname -r)" && modprobe --all "$@"; }
printf '%s\n' "$@" >/etc/modules-load.d/hybrid-e2e.conf

cat >/etc/sysctl.d/90-hybrid-e2e.conf <<'END'
net.ipv4.ip_forward = 1
fs.inotify.max_user_watches = 524288
fs.inotify.max_user_instances = 512
END
sysctl --quiet --load /etc/sysctl.d/90-hybrid-e2e.conf

usermod --append --groups docker "$user"
systemctl enable --now docker
