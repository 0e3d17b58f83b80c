package machine

import (
	"testing"

	"github.com/moby/sys/mountinfo"
	. "github.com/onsi/gomega"
)

func TestTheLabStaysInsideItsCallersCgroups(t *testing.T) {
	mounts := []*mountinfo.Info{
		{Mountpoint: "/sys/fs/cgroup/cpu,cpuacct", Root: "/", VFSOptions: "rw,cpu,cpuacct"},
		{Mountpoint: "/sys/fs/cgroup/cpuset", Root: "/", VFSOptions: "rw,cpuset"},
		{Mountpoint: "/somewhere/else", Root: "/", VFSOptions: "rw,memory"},
		{Mountpoint: "/sys/fs/cgroup/memory", Root: "/docker/abc", VFSOptions: "rw,memory"},
		{Mountpoint: "/sys/fs/cgroup/systemd", Root: "/", VFSOptions: "rw,xattr,name=systemd"},
	}
	got := ownCgroups(mounts, "5:rdma:/\n4:memory:/docker/abc/job\n3:cpuset:/\n2:cpu,cpuacct:/user.slice\n1:name=systemd:/a:b\n0::/unified\n")
	want := []hierarchy{
		{mount: "/sys/fs/cgroup/memory", parent: "/sys/fs/cgroup/memory/job"},
		{mount: "/sys/fs/cgroup/cpuset", parent: "/sys/fs/cgroup/cpuset"},
		{mount: "/sys/fs/cgroup/cpu,cpuacct", parent: "/sys/fs/cgroup/cpu,cpuacct/user.slice"},
		{mount: "/sys/fs/cgroup/systemd", parent: "/sys/fs/cgroup/systemd/a:b"},
	}
	NewWithT(t).Expect(got).To(HaveExactElements(want))
}
