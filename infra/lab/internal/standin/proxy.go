// Package standin makes an unmodified Linux kubelet pass for a Windows one, by translating between it and the API server.
package standin

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

var translatedPath = regexp.MustCompile(`^/api/v1/(?:namespaces/[^/]+/)?(nodes|pods)(?:/|$)`)

// Proxy forwards the requests of stand-ins' kubelets, with their own credentials. They must speak JSON.
func Proxy(shape layout.Shape, apiServer *url.URL, transport http.RoundTripper) http.Handler {
	d := &disguise{}
	forward := &httputil.ReverseProxy{
		Transport:      transport,
		FlushInterval:  -1,
		ModifyResponse: d.translateResponse,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(apiServer)
			r.Out.Header.Del("Accept-Encoding")
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		node, ok := shape.NodeAt(r.RemoteAddr)
		if !ok || node.Release == nil {
			http.Error(w, "only stand-ins may use this port", http.StatusForbidden)
			return
		}
		if err := d.translateRequest(r, *node.Release); err != nil {
			http.Error(w, "translating for a stand-in: "+err.Error(), http.StatusBadRequest)
			return
		}
		forward.ServeHTTP(w, r)
	})
}

func resourceOf(r *http.Request) string {
	if match := translatedPath.FindStringSubmatch(r.URL.Path); match != nil {
		return match[1]
	}
	return ""
}

func (d *disguise) translateRequest(r *http.Request, release layout.Release) error {
	if resourceOf(r) != "nodes" || r.Method == http.MethodGet || r.Method == http.MethodDelete {
		return nil
	}
	var body object
	if err := newDecoder(r.Body).Decode(&body); err != nil {
		return err
	}
	d.nodeUp(body, release)
	data, err := json.Marshal(body)
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
	return err
}

// translateResponse handles an object, a list and a watch alike: each is a series of JSON values.
func (d *disguise) translateResponse(response *http.Response) error {
	translate, ok := map[string]func(object){"nodes": d.nodeDown, "pods": podDown}[resourceOf(response.Request)]
	if !ok || !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return nil
	}
	upstream := response.Body
	r, w := io.Pipe()
	response.Body, response.ContentLength = r, -1
	response.Header.Del("Content-Length")
	go func() {
		defer upstream.Close()
		decoder, encoder := newDecoder(upstream), json.NewEncoder(w)
		var err error
		for err == nil {
			var value object
			if err = decoder.Decode(&value); err == nil {
				for _, item := range append(children(value, "items"), value, child(value, "object")) {
					translate(item)
				}
				err = encoder.Encode(value)
			}
		}
		w.CloseWithError(err)
	}()
	return nil
}

func newDecoder(r io.Reader) *json.Decoder {
	decoder := json.NewDecoder(r)
	decoder.UseNumber()
	return decoder
}
