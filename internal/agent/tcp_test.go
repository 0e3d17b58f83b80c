package agent

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const patient = 10 * time.Second

func serveBackend(t *testing.T) string {
	server := httptest.NewServer(Backend{Identity: "backend-0"})
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// serveRaw reads a request's head and leaves the rest of the connection to respond.
func serveRaw(t *testing.T, respond func(*net.TCPConn)) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			_, _ = http.ReadRequest(bufio.NewReader(conn))
			respond(conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func say(text string) func(*net.TCPConn) {
	return func(conn *net.TCPConn) { _, _ = io.WriteString(conn, text) }
}

func sayForever(head, filler string) func(*net.TCPConn) {
	return func(conn *net.TCPConn) {
		for _, err := io.WriteString(conn, head); err == nil; {
			_, err = io.WriteString(conn, strings.Repeat(filler, 1024))
		}
	}
}

func TestHTTPBackendAnswersEveryKind(t *testing.T) {
	g := NewWithT(t)
	address := serveBackend(t)
	for _, kind := range []Kind{KindHTTP, KindDownload, KindUpload} {
		got := Probe(t.Context(), Request{Kind: kind, Address: address, Size: 256 << 10, Timeout: patient})
		g.Expect(got.Outcome).To(Equal(OK), "%+v", kind)
		g.Expect(got.Identity).To(Equal("backend-0"), "%+v", kind)
		g.Expect(got.Client).To(Equal("127.0.0.1"), "%+v", kind)
	}
}

func TestHTTPOutcomes(t *testing.T) {
	for name, test := range map[string]struct {
		kind    Kind
		respond func(*net.TCPConn)
		want    Outcome
	}{
		"server error":    {KindHTTP, say("HTTP/1.1 500 Oops\r\nContent-Length: 9\r\n\r\nbackend-0"), BadStatus},
		"redirect":        {KindHTTP, say("HTTP/1.1 302 Found\r\nLocation: /\r\nContent-Length: 0\r\n\r\n"), BadStatus},
		"not HTTP":        {KindHTTP, say("SSH-2.0\r\n\r\n"), BadStatus},
		"closed":          {KindHTTP, say(""), Reset},
		"reset":           {KindHTTP, func(conn *net.TCPConn) { _ = conn.SetLinger(0) }, Reset},
		"short body":      {KindHTTP, say("HTTP/1.1 200 OK\r\nContent-Length: 20\r\n\r\nback"), Truncated},
		"short download":  {KindDownload, say("HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\n1234"), Truncated},
		"wrong download":  {KindDownload, say("HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\n12345678"), Truncated},
		"endless body":    {KindDownload, sayForever("HTTP/1.1 200 OK\r\n\r\n", "x"), Truncated},
		"endless headers": {KindHTTP, sayForever("HTTP/1.1 200 OK\r\nA: ", "x"), Truncated},
	} {
		t.Run(name, func(t *testing.T) {
			got := Probe(t.Context(), Request{Kind: test.kind, Address: serveRaw(t, test.respond), Size: 8, Timeout: patient})
			NewWithT(t).Expect(got.Outcome).To(Equal(test.want))
		})
	}
}

func TestHTTPSilenceTimesOut(t *testing.T) {
	address := serveRaw(t, func(*net.TCPConn) { <-t.Context().Done() })
	got := Probe(t.Context(), Request{Kind: KindHTTP, Address: address, Timeout: 50 * time.Millisecond})
	NewWithT(t).Expect(got.Outcome).To(Equal(Timeout))
}

func TestHTTPIgnoresProxyVariablesAndSendsHost(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://127.0.0.1:1")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Host+r.URL.Path)
	}))
	defer server.Close()
	got := Probe(t.Context(), Request{Kind: KindHTTP, Address: server.Listener.Addr().String(), Host: "a.test", Path: "/iis/"})
	NewWithT(t).Expect(got.Identity).To(Equal("a.test/iis/"))
}

func TestHTTPOverTLSChecksTheName(t *testing.T) {
	server := httptest.NewTLSServer(Backend{Identity: "backend-0"})
	defer server.Close()
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	for host, want := range map[string]Outcome{"example.com": OK, "other.test": BadStatus} {
		got := Probe(t.Context(), Request{Kind: KindHTTP, Address: server.Listener.Addr().String(), Host: host, CA: ca, Timeout: patient})
		NewWithT(t).Expect(got.Outcome).To(Equal(want), host)
	}
}

func TestHTTPBackendBoundsWhatItServes(t *testing.T) {
	for _, request := range []*http.Request{
		httptest.NewRequest(http.MethodGet, "/download?size=999999999", nil),
		httptest.NewRequest(http.MethodPost, "/upload", bytes.NewReader(append(testData(maxTransfer), 0))),
		httptest.NewRequest(http.MethodPost, "/upload", strings.NewReader("damaged")),
	} {
		recorder := httptest.NewRecorder()
		Backend{}.ServeHTTP(recorder, request)
		NewWithT(t).Expect(recorder.Code).To(Equal(http.StatusBadRequest))
	}
}

func TestTCPClosedPortIsRefused(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	got := Probe(t.Context(), Request{Kind: KindConnect, Address: server.Listener.Addr().String(), Timeout: patient})
	NewWithT(t).Expect(got.Outcome).To(Equal(Refused))
}

func TestTCPSessionAnswersByIDAndEndsOnEOF(t *testing.T) {
	g := NewWithT(t)
	in, requests := io.Pipe()
	responses, out := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- Session(t.Context(), in, out) }()
	decoder := json.NewDecoder(responses)
	var hello, answer Response
	err := decoder.Decode(&hello)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(hello.Hello).To(Equal(Protocol))
	g.Expect(json.NewEncoder(requests).Encode(Request{ID: 7, Kind: KindHTTP, Address: serveBackend(t)})).To(Succeed())
	err = decoder.Decode(&answer)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(answer.ID).To(BeEquivalentTo(7))
	g.Expect(answer.Identity).To(Equal("backend-0"))
	_ = requests.Close()
	g.Expect(<-ended).To(Succeed())
}

func TestTCPMonitorLogsAnOutageAndTheLostConnection(t *testing.T) {
	server := httptest.NewServer(Backend{Identity: "backend-0"})
	ctx, cancel := context.WithTimeout(t.Context(), patient)
	defer cancel()
	log, out := io.Pipe()
	defer log.Close()
	go func() {
		target := MonitorTarget{Address: server.Listener.Addr().String(), Identity: "backend-0"}
		Monitor{Targets: []MonitorTarget{target}, Interval: 5 * time.Millisecond, Timeout: patient}.Run(ctx, out)
		_ = out.Close()
	}()
	decoder := json.NewDecoder(log)
	await := func(up bool) {
		for seen := map[bool]bool{}; len(seen) < 2; {
			var change Change
			NewWithT(t).Expect(decoder.Decode(&change)).To(Succeed())
			if change.Up == up {
				seen[change.Held] = true
			}
		}
	}
	await(true)
	_ = server.Config.Close()
	await(false)
}

func FuzzReadRequests(f *testing.F) {
	f.Add("{\"kind\":\"ping\",\"id\":1}\n{\"kind\":\"quit\"}\n")
	f.Fuzz(func(t *testing.T, input string) {
		_ = readRequests(strings.NewReader(input), func(request Request) {
			NewWithT(t).Expect(request.Kind).NotTo(Equal(KindQuit), "quit was handed on as a probe")
		})
	})
}
