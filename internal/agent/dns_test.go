package agent

import (
	"net"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/net/dns/dnsmessage"
)

// serveDNS fails its first query with SERVFAIL, after which a resolver tries again, and answers the others.
func serveDNS(t *testing.T, queries *atomic.Int32) string {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for buffer := make([]byte, 1500); ; {
			n, client, err := conn.ReadFrom(buffer)
			var message dnsmessage.Message
			if err != nil || message.Unpack(buffer[:n]) != nil {
				return
			}
			question := message.Questions[0]
			answer := dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}, Body: &dnsmessage.AResource{A: [4]byte{192, 0, 2, 1}}}
			if question.Type == dnsmessage.TypeAAAA {
				answer.Body = &dnsmessage.AAAAResource{AAAA: [16]byte{0: 0xfd, 15: 1}}
			}
			if message.Response, message.Answers = true, []dnsmessage.Resource{answer}; queries.Add(1) == 1 {
				message.RCode, message.Answers = dnsmessage.RCodeServerFailure, nil
			}
			reply, _ := message.Pack()
			_, _ = conn.WriteTo(reply, client)
		}
	}()
	return conn.LocalAddr().String()
}

func TestUDPAQueryIsSentOnce(t *testing.T) {
	g := NewWithT(t)
	var queries atomic.Int32
	query := Request{Kind: KindQuery, Host: "a.test.", Address: serveDNS(t, &queries), Timeout: patient}
	g.Expect(Probe(t.Context(), query).Outcome).To(Equal(DNSFailure))
	g.Expect(Probe(t.Context(), query).Answers).To(HaveExactElements("192.0.2.1"))
	query.IPv6 = true
	g.Expect(Probe(t.Context(), query).Answers).To(HaveExactElements("fd00::1"))
	g.Expect(queries.Load()).To(BeEquivalentTo(3))
}
