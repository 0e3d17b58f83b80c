package windowsstate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
)

const (
	logAge    = 15 * time.Minute
	logEvents = 500
	logBytes  = 256 << 10
)

// loggedServices run on the node itself, so that no pod has their log.
var loggedServices = []string{"kubelet", "kube-proxy", "containerd", "flanneld", "rke2"}

// readLogs asks the kubelet for each service's events, which needs enableSystemLogQuery, and else for its file under C:\var\log.
func (r *reader) readLogs(ctx context.Context, node string) {
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	request := func(path string) *rest.Request {
		// A single segment keeps its final slash.
		return r.Client.CoreV1().RESTClient().Get().AbsPath("/api/v1/nodes/" + node + "/proxy/logs/" + path)
	}
	found := false
	for _, service := range loggedServices {
		query := request("").Param("query", service).Param("tailLines", fmt.Sprint(logEvents))
		if !r.now.IsZero() {
			query.Param("sinceTime", r.now.Add(-logAge).UTC().Format(time.RFC3339))
		}
		text, err := fetch(ctx, query)
		if !apierrors.IsForbidden(err) && !isLog(text) {
			text, err = fetch(ctx, request(service+"/"+service+".log").SetHeader("Range", fmt.Sprintf("bytes=-%d", logBytes)))
		}
		switch {
		case err == nil && isLog(text):
			log := diagnose.Log{Source: fmt.Sprintf("%s log of node %s", service, node), Node: node, Lines: splitLog(text, r.now)}
			r.update(func(snapshot *diagnose.Snapshot) { snapshot.Logs = append(snapshot.Logs, log) })
			found = true
		case err != nil && !isAbsent(err):
			r.couldNotRead("service logs of node "+node, err)
			return
		}
	}
	if !found {
		r.couldNotRead("service logs of node "+node, errors.New(`its kubelet has none under C:\var\log or in the Application log: EKS, AKS and RKE2 keep them elsewhere`))
	}
}

func fetch(ctx context.Context, request *rest.Request) (string, error) {
	body, err := request.Stream(ctx)
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(textfile.NewReader(io.LimitReader(body, 4*logBytes)))
	return strings.ToValidUTF8(string(text), "\ufffd"), err
}

// isAbsent is also true of an empty file, of which no range can be given.
func isAbsent(err error) bool {
	status, is := errors.AsType[*apierrors.StatusError](err)
	return is && (status.Status().Code == http.StatusNotFound || status.Status().Code == http.StatusRequestedRangeNotSatisfiable)
}

// isLog is false for the list of files that a kubelet gives when queries are off, and for its word that it found nothing.
func isLog(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && text[0] != '<' && !strings.Contains(text[:min(len(text), 400)], "Get-WinEvent :") &&
		!strings.HasPrefix(text, "log not found for") && !strings.HasPrefix(text, "options present and query resolved to log files")
}

var klogTime = regexp.MustCompile(`\b[IWEF](\d{4} \d\d:\d\d:\d\d)\.`)

// splitLog joins what Format-Table has wrapped. klog's times have no year or zone, so the last is taken as now.
func splitLog(text string, now time.Time) (lines []diagnose.LogLine) {
	var latest time.Time
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \n")
		if strings.HasPrefix(line, "        ") && len(lines) > 0 {
			lines[len(lines)-1].Text += "\n" + strings.TrimSpace(line)
		} else if line != "" {
			lines = append(lines, diagnose.LogLine{Text: line})
		}
	}
	for i := len(lines) - 1; i >= 0 && !now.IsZero(); i-- {
		stamp := klogTime.FindStringSubmatch(lines[i].Text)
		if stamp == nil {
			continue
		}
		if written, err := time.Parse("0102 15:04:05", stamp[1]); err == nil {
			if latest.IsZero() {
				latest = written
			}
			lines[i].Time = now.Add(-latest.Sub(written).Abs())
		}
	}
	return lines
}
