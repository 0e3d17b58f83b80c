#!/bin/sh
# Runs the core profile on a lab inside a Debian machine with systemd and cgroup v2. The machine has no network.
# It is emulated, since nested KVM can hang. Needs root, debootstrap and qemu-system-x86.
set -eu
cd "$(dirname "$0")/.."

for tool in debootstrap qemu-system-x86_64 mke2fs; do
	command -v "$tool" >/dev/null || { echo "$tool is missing. On Debian or Ubuntu: apt-get install debootstrap qemu-system-x86 e2fsprogs" >&2 && exit 1; }
done

cache=${XDG_CACHE_HOME:-$HOME/.cache}/hybrid-e2e
root=$cache/debian
if [ ! -f "$root/complete" ]; then
	rm -rf "$root"
	debootstrap --variant=minbase --include=systemd,systemd-sysv,udev,kmod,linux-image-amd64,nftables,iptables,ipset,busybox-static bookworm "$root" >/dev/null
	touch "$root/complete"
fi

work=$(mktemp -d "$cache/machine.XXXXXX")
trap 'rm -rf "$work"' EXIT
cp -al "$root" "$work/root"
mkdir -p "$work/root/root/.cache/hybrid-e2e" "$work/root/opt/bin"
cp -al "$cache/programs" "$work/root/root/.cache/hybrid-e2e/"
cp -a bin/hybrid-e2e bin/agents "$work/root/opt/bin/"

# Emulation is many times slower than the lab's own waits allow for.
cat >"$work/root/opt/test.sh" <<'END'
export HOME=/root PATH=$PATH:/opt/bin
echo "PID 1 is $(cat /proc/1/comm), and the cgroup file system is $(stat -fc %T /sys/fs/cgroup)"
waits="--wait probe=20s --wait transfer=1m --wait pause=2s"
for name in api reconnect node-ready kubelet sandbox pull start retry delivery pod-path service late outside address exposure diagnosis cleanup; do
	waits="$waits --wait $name=10m"
done
hybrid-e2e run --provider lab --strict --report-dir /root/reports $waits
echo "The run exited with $?, and left $(find /sys/fs/cgroup -name '*hybrid-e2e*' | wc -l) cgroups."
END
cat >"$work/root/etc/systemd/system/test.service" <<'END'
[Unit]
Wants=basic.target
After=basic.target
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
Type=oneshot
ExecStart=/bin/sh /opt/test.sh
StandardOutput=tty
TTYPath=/dev/ttyS0
END

mke2fs -q -t ext4 -d "$work/root" "$work/disk" 16G
qemu-system-x86_64 -machine accel=tcg -cpu max -smp "$(nproc)" -m 8G -nographic -no-reboot -nic none \
	-kernel "$root/vmlinuz" -initrd "$root/initrd.img" -drive "file=$work/disk,format=raw,if=virtio,cache=unsafe" \
	-append 'root=/dev/vda rw console=ttyS0 quiet panic=-1 mitigations=off systemd.unit=test.service systemd.show_status=false' </dev/null | tee "$work/log"
grep -q 'PID 1 is systemd, and the cgroup file system is cgroup2fs' "$work/log"
grep -q 'The run exited with 0, and left 0 cgroups' "$work/log"
