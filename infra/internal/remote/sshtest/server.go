// Package sshtest is an SSH server on loopback for tests. It runs commands with this machine's sh.
package sshtest

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

// Server accepts one key, and ends with the test.
type Server struct {
	// HostKey is a line for authorized_keys.
	HostKey string

	address, dir string
	env          []string
	mutex        sync.Mutex
	connections  []net.Conn
	refusals     atomic.Int32
}

// Start starts a server whose commands get the environment as it is now.
func Start(t *testing.T) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	s := &Server{address: listener.Addr().String(), dir: t.TempDir(), env: os.Environ()}
	t.Cleanup(func() {
		listener.Close()
		s.Cut()
	})
	user, host := s.newKey(t, "user key"), s.newKey(t, "host key")
	s.HostKey = string(ssh.MarshalAuthorizedKey(host.PublicKey()))
	NewWithT(t).Expect(remote.Pin(s.Login().KnownHostsFile, s.address, s.HostKey)).To(Succeed())
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), user.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return nil, nil
	}}
	config.AddHostKey(host)
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(connection, config)
		}
	}()
	return s
}

// Login returns a new client that the server accepts, and that knows the server's key.
func (s *Server) Login() *remote.SSH {
	return &remote.SSH{Address: s.address, User: "tester", KeyFile: filepath.Join(s.dir, "user key"), KnownHostsFile: filepath.Join(s.dir, "known hosts")}
}

// Cut ends every connection, as a reboot would.
func (s *Server) Cut() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, connection := range s.connections {
		connection.Close()
	}
}

func (s *Server) newKey(t *testing.T, name string) ssh.Signer {
	t.Helper()
	text, err := remote.NewKey()
	signer, parseErr := ssh.ParsePrivateKey(text)
	NewWithT(t).Expect(errors.Join(err, parseErr, os.WriteFile(filepath.Join(s.dir, name), text, 0o600))).To(Succeed())
	return signer
}

func (s *Server) serve(connection net.Conn, config *ssh.ServerConfig) {
	s.mutex.Lock()
	s.connections = append(s.connections, connection)
	s.mutex.Unlock()
	if s.refusals.Add(-1) >= 0 {
		connection.Close()
		return
	}
	_, channels, requests, err := ssh.NewServerConn(connection, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		channel, requests, err := offer.Accept()
		switch {
		case err != nil:
		case offer.ChannelType() == "session":
			go s.execute(channel, requests)
		default:
			go ssh.DiscardRequests(requests)
			go forward(channel, offer.ExtraData())
		}
	}
}

func (s *Server) execute(channel ssh.Channel, requests <-chan *ssh.Request) {
	defer channel.Close()
	for request := range requests {
		var payload struct{ Line string }
		isExec := request.Type == "exec" && ssh.Unmarshal(request.Payload, &payload) == nil
		if request.Reply(isExec, nil) != nil || !isExec {
			continue
		}
		process := exec.Command("/bin/sh", "-c", payload.Line)
		process.Env, process.Stdout, process.Stderr, process.WaitDelay = s.env, channel, channel.Stderr(), time.Minute
		if stdin, err := process.StdinPipe(); err == nil {
			go func() {
				_, _ = io.Copy(stdin, channel)
				stdin.Close()
			}()
		}
		_ = process.Run() // The status says it.
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(process.ProcessState.ExitCode())}))
		return
	}
}

// forward leads only to loopback.
func forward(channel ssh.Channel, request []byte) {
	defer channel.Close()
	var target struct {
		Host   string
		Port   uint32
		Origin []byte `ssh:"rest"`
	}
	if ssh.Unmarshal(request, &target) != nil || target.Host != "127.0.0.1" {
		return
	}
	connection, err := net.Dial("tcp", net.JoinHostPort(target.Host, strconv.Itoa(int(target.Port))))
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(connection, channel)
		connection.Close()
	}()
	_, _ = io.Copy(channel, connection)
}

// Refuse drops the next logins, as sshd does beyond its MaxStartups.
func (s *Server) Refuse(logins int32) { s.refusals.Store(logins) }
