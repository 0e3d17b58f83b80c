package fetch

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
)

func TestBytes(t *testing.T) {
	g := NewWithT(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch count := requests.Add(1); {
		case r.URL.Path == "/missing":
			http.NotFound(w, r)
		case count == 1:
			w.WriteHeader(http.StatusBadGateway)
		default:
			_, _ = io.WriteString(w, "content")
		}
	}))
	defer server.Close()

	body, err := Bytes(t.Context(), server.URL, 7)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(body)).To(Equal("content"))
	_, err = Bytes(t.Context(), server.URL, 6)
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("over the limit"))
	_, err = Bytes(t.Context(), server.URL+"/missing", 7)
	g.Expect(err).To(MatchError(ErrNotFound))
	g.Expect(requests.Load()).To(BeEquivalentTo(4))
}
