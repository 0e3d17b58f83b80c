package remote

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
)

// ErrHostKey marks a host whose key is unknown or has changed. Trying again will not help.
var ErrHostKey = errors.New("the host's key is not trusted")

// Pin adds a host's public key, given as a line of authorized_keys, to a known_hosts file.
func Pin(knownHostsFile, address, publicKey string) error {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(publicKey))
	if err != nil {
		return fmt.Errorf("reading the host key of %s: %w", address, err)
	}
	if check, err := knownhosts.New(knownHostsFile); err == nil && check(withPort(address), &net.TCPAddr{}, key) == nil {
		return nil
	}
	file, err := os.OpenFile(knownHostsFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = fmt.Fprintln(file, knownhosts.Line([]string{address}, key))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("recording the host key of %s: %w", address, err)
	}
	return nil
}

// hostKeyCheck returns the check of the host's key, and the algorithms for which its key is known.
// Without that list the server may offer another of its keys, which would look like a changed one.
func (s *SSH) hostKeyCheck(address string) (ssh.HostKeyCallback, []string, error) {
	known, err := knownhosts.NewDB(s.KnownHostsFile)
	if errors.Is(err, fs.ErrNotExist) {
		known, err = knownhosts.NewDB()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("reading the known hosts: %w", err)
	}
	check := func(host string, peer net.Addr, key ssh.PublicKey) error {
		switch err := known.HostKeyCallback()(host, peer, key); {
		case err == nil:
			return nil
		case knownhosts.IsHostKeyChanged(err):
			return fmt.Errorf("%w: %s differs from the one in %s", ErrHostKey, ssh.FingerprintSHA256(key), s.KnownHostsFile)
		case knownhosts.IsHostUnknown(err):
			return fmt.Errorf("%w: %s does not list %s; connect once with ssh, and compare its fingerprint %s", ErrHostKey, s.KnownHostsFile, s.Address, ssh.FingerprintSHA256(key))
		default:
			return fmt.Errorf("%w: %w", ErrHostKey, err)
		}
	}
	return check, known.HostKeyAlgorithms(address), nil
}
