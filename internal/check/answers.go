package check

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// An answer is a probe and what came of it.
type answer struct {
	// stage is that of the specs which try the same kind of path.
	stage   result.Stage
	from    string
	request agent.Request
	agent.Response
}

// connected is true too of a reply that could not be used.
func (a answer) connected() bool { return a.Source != "" || a.Outcome == agent.OK }

func (a answer) unprobed() bool { return a.Outcome == agent.CouldNotProbe }

// worthRepeating is false of a GET that has had its long wait, in which TCP has repeated any packet that was lost.
func (a answer) worthRepeating() bool {
	waitedOut := a.request.Kind == agent.KindHTTP && a.connected() && a.Outcome == agent.Timeout
	return !a.works() && a.Status == 0 && !waitedOut
}

// works takes any reply but a server's error, since only the user knows what the page should be.
func (a answer) works() bool {
	return a.Outcome == agent.OK || a.Outcome == agent.BadStatus && a.Status < http.StatusInternalServerError && !a.fromHTTPSys()
}

// fromHTTPSys tells whether Windows' own HTTP service has turned the request away, having no site to give it to.
func (a answer) fromHTTPSys() bool {
	return (a.Status == http.StatusBadRequest || a.Status == http.StatusNotFound) &&
		(strings.Contains(a.Server, "Microsoft-HTTPAPI") || strings.Contains(a.Identity, "Invalid Hostname"))
}

// outcome never holds the page, which is the user's own.
func (a answer) outcome() string {
	switch {
	case a.Status != 0:
		return fmt.Sprintf("HTTP %d", a.Status)
	case a.Outcome == agent.OK, a.Outcome == agent.BadStatus:
		return "connected"
	case a.connected():
		return "connected, and then " + string(a.Outcome)
	default:
		return string(a.Outcome)
	}
}

func (a answer) asked() string {
	switch request := a.request; {
	case request.Kind == agent.KindResolve:
		return "a lookup of " + request.Host
	case request.Kind != agent.KindHTTP:
		return "a connection to " + request.Address
	case request.Host == "":
		return "GET " + request.Address + request.Path
	default:
		return "GET " + request.Host + request.Path + " at " + request.Address
	}
}

func (a answer) evidence() result.Evidence {
	text := a.asked() + ": " + a.outcome()
	if a.fromHTTPSys() {
		text += ", from " + cmp.Or(a.Server, "HTTP.sys")
	}
	if a.from == result.Outside {
		return result.Evidence{Source: "from outside", Text: text}
	}
	return result.Evidence{Source: "from a pod on " + a.from, Text: text}
}

type answers []*answer

func (all answers) where(keep func(answer) bool) answers {
	return slices.DeleteFunc(slices.Clone(all), func(a *answer) bool { return !keep(*a) })
}

func (all answers) probed() answers { return all.where(func(a answer) bool { return !a.unprobed() }) }

func (all answers) failed() answers {
	return all.probed().where(func(a answer) bool { return !a.works() })
}

func (all answers) state() result.HopState {
	if len(all.failed()) > 0 {
		return result.HopAffected
	}
	return result.HopOK
}

func (all answers) sources() (nodes []string) {
	for _, a := range all {
		nodes = append(nodes, a.from)
	}
	return nodes
}

func (all answers) evidence() (quoted []result.Evidence) {
	const most = 2
	for _, a := range all[:min(len(all), most)] {
		quoted = append(quoted, a.evidence())
	}
	return quoted
}
