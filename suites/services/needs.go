package services

import (
	"fmt"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const noAffinity = "Windows has session affinity from Server 2022 (build 20348) on"

func hasAffinity(node *fixtures.Node) bool { return node.Build >= 20348 }

var needAffinityBuild = Need{Name: LacksServer2022, Kind: result.SkipWindowsLimit, Missing: func(env *Env) string {
	nodes := env.Nodes(result.Windows)
	return Unless(len(nodes) == 0 || slices.ContainsFunc(nodes, hasAffinity), noAffinity)
}}

// needOptionalOnWindows is for a feature that Linux has as a rule, and that Windows does not promise.
func needOptionalOnWindows(os result.OS, feature string) Need {
	need := NeedFeature(feature, AssumePresent)
	if os == result.Windows {
		need = NeedFeature(feature, func(*Env) string { return fmt.Sprintf("%s does not work with every Windows CNI and release", feature) })
		need.Kind = result.SkipOptIn
	}
	return need
}
