package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/crypto/ssh"
)

const (
	connectTimeout    = 20 * time.Second
	keepAliveInterval = 15 * time.Second
	// keepAliveTimeout outlasts the pause in which a new HNS network takes over a Windows adapter.
	keepAliveTimeout = 60 * time.Second
)

// SSH is a machine with an SSH server. It connects when first used, and again after a connection is lost.
type SSH struct {
	// Address is a host, with a port unless that is 22.
	Address string
	User    string
	// KeyFile is a private key. One with a passphrase is looked up in ssh-agent.
	KeyFile string
	// KnownHostsFile must hold the host's key.
	KnownHostsFile string
	// Windows is true if the server's shell is cmd.exe or PowerShell. The two quote differently, so
	// arguments are then limited to those that need no quotes, such as -EncodedCommand's.
	Windows bool

	mutex  sync.Mutex
	client *ssh.Client
}

func (s *SSH) String() string { return s.User + "@" + s.Address }

// Run implements Machine.
func (s *SSH) Run(ctx context.Context, command Command) ([]byte, error) {
	out := &output{command: command}
	line, err := s.commandLine(command.Args)
	if err != nil {
		return nil, out.failure(s.String(), NoStatus, err)
	}
	client, session, err := open(ctx, s, (*ssh.Client).NewSession)
	if err != nil {
		return nil, out.failure(s.String(), NoStatus, err)
	}
	defer session.Close()
	session.Stdin = command.Stdin
	session.Stdout, session.Stderr = out.writers()
	// Only closing the connection is sure to end the wait for a machine that has stopped answering.
	defer context.AfterFunc(ctx, func() { s.drop(client) })()

	err = session.Run(line)
	var exited *ssh.ExitError
	switch {
	case err == nil:
		return out.stdout.Bytes(), nil
	case errors.As(err, &exited):
		return out.stdout.Bytes(), out.failure(s.String(), exited.ExitStatus(), err)
	case ctx.Err() != nil:
		return out.stdout.Bytes(), out.failure(s.String(), NoStatus, ctx.Err())
	default:
		return out.stdout.Bytes(), out.failure(s.String(), NoStatus, fmt.Errorf("the connection was lost: %w", err))
	}
}

// Connect logs in now, unless it has.
func (s *SSH) Connect(ctx context.Context) error {
	_, err := s.connect(ctx)
	return err
}

// Close ends the connection. A later Run makes a new one.
func (s *SSH) Close() error {
	s.mutex.Lock()
	client := s.client
	s.mutex.Unlock()
	if client != nil {
		s.drop(client)
	}
	return nil
}

var bareWindowsArgument = regexp.MustCompile(`^[A-Za-z0-9_+=/\\:.-]+$`)

func (s *SSH) commandLine(args []string) (string, error) {
	if !s.Windows {
		return shellescape.QuoteCommand(args), nil
	}
	for _, arg := range args {
		if !bareWindowsArgument.MatchString(arg) {
			return "", fmt.Errorf("the argument %q cannot be quoted for both cmd.exe and PowerShell", arg)
		}
	}
	return strings.Join(args, " "), nil
}

// open opens a channel. It tries twice, because a kept connection may have died in a reboot.
func open[Channel any](ctx context.Context, s *SSH, through func(*ssh.Client) (Channel, error)) (client *ssh.Client, channel Channel, err error) {
	for range 2 {
		if client, err = s.connect(ctx); err != nil {
			break
		}
		tried := client
		stop := context.AfterFunc(ctx, func() { s.drop(tried) })
		channel, err = through(client)
		stop()
		if refused := new(*ssh.OpenChannelError); err == nil || errors.As(err, refused) {
			break
		}
		s.drop(client)
	}
	return client, channel, err
}

func (s *SSH) connect(ctx context.Context) (*ssh.Client, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.client != nil {
		return s.client, nil
	}
	address := withPort(s.Address)
	login, release, err := keyLogin(s.KeyFile)
	if err != nil {
		return nil, err
	}
	defer release()
	config := &ssh.ClientConfig{User: s.User, Auth: []ssh.AuthMethod{login}}
	if config.HostKeyCallback, config.HostKeyAlgorithms, err = s.hostKeyCheck(address); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { connection.Close() })()
	transport, channels, requests, err := ssh.NewClientConn(connection, address, config)
	if err != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	s.client = ssh.NewClient(transport, channels, requests)
	go s.keepAlive(s.client)
	return s.client, nil
}

// keepAlive keeps NAT entries fresh during a long quiet command, and notices a machine that has gone.
func (s *SSH) keepAlive(client *ssh.Client) {
	defer s.drop(client)
	ticker := time.NewTicker(keepAliveInterval)
	defer ticker.Stop()
	for range ticker.C {
		giveUp := time.AfterFunc(keepAliveTimeout, func() { s.drop(client) })
		_, _, err := client.SendRequest("keepalive@openssh.com", true, nil)
		giveUp.Stop()
		if err != nil {
			return
		}
	}
}

func (s *SSH) drop(client *ssh.Client) {
	client.Close()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.client == client {
		s.client = nil
	}
}

func withPort(address string) string {
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	}
	return net.JoinHostPort(address, "22")
}
