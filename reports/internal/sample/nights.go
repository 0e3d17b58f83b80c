package sample

import (
	"fmt"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Components is a small network, with one flag and one setting.
func Components() []result.Component {
	return []result.Component{
		{Role: result.RoleCNI, Kind: "ConfigMap", Namespace: "kube-flannel", Name: "kube-flannel-cfg", Settings: []result.Setting{{Name: "net-conf.json: Backend.Port", Value: "4789"}}},
		{Role: result.RoleDNS, Kind: "Deployment", Namespace: "kube-system", Name: "coredns", Replicas: new(int32(2)), Containers: []result.Container{
			{Name: "coredns", Image: "registry.example/coredns:v1.12.1", Flags: []result.Setting{{Name: "-conf", Value: "/etc/coredns/Corefile"}}},
		}},
	}
}

// Night makes a report that of one night of a periodic job: it is that many days later, and its nodes have new names.
func Night(report *result.Report, night int) *result.Report {
	rename := func(name *string) { *name = fmt.Sprintf("%s-night%d", *name, night) }
	report.Run.ID, report.Run.Started = fmt.Sprint("run", night), started.AddDate(0, 0, night)
	report.Cluster.Components = Components()
	for i := range report.Cluster.Nodes {
		rename(&report.Cluster.Nodes[i].Name)
	}
	for _, spec := range report.Specs {
		for i := range spec.Paths {
			rename(&spec.Paths[i].From)
			rename(&spec.Paths[i].To)
		}
	}
	for _, finding := range report.Findings {
		for i := range finding.Nodes {
			rename(&finding.Nodes[i])
		}
	}
	return report
}
