package bundle

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

var (
	gatewayStatus = regexp.MustCompile(`\b50[234]\b`)
	timedOut      = regexp.MustCompile(`(?i)timeout|timed out|deadline exceeded|no route to host`)
)

// migratePaths fills in the fields that the first bundles had only as words in a path's detail.
func migratePaths(run *diagnose.Run) {
	for _, spec := range append(run.Controls, run.Specs...) {
		for i := range spec.Paths {
			switch path := &spec.Paths[i]; {
			case path.Outcome == result.BadStatus && path.HTTPStatus == 0:
				path.HTTPStatus, _ = strconv.Atoi(gatewayStatus.FindString(path.Detail))
			case path.Outcome == result.NotReady && strings.HasPrefix(path.Detail, "Failed to create pod sandbox"):
				path.NoSandbox = true
			case path.Outcome == result.Unreachable && spec.Check == result.CheckKubelet && timedOut.MatchString(path.Detail):
				path.Outcome = result.Timeout
			}
		}
	}
}
