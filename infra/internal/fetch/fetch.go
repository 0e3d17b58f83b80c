// Package fetch downloads files that fit in memory, such as manifests.
package fetch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
)

const (
	attemptTimeout = 10 * time.Minute
	attempts       = 3
	retryPause     = time.Second
)

// ErrNotFound is the server's word that it has no such file, as for a version that was never released.
var ErrNotFound = errors.New("the server has no such file")

// Bytes downloads a file of at most limit bytes.
func Bytes(ctx context.Context, url string, limit int64) (content []byte, err error) {
	err = get(ctx, url, func(body io.Reader) error {
		content, err = io.ReadAll(io.LimitReader(body, limit+1))
		if int64(len(content)) > limit {
			return retry.Permanent(fmt.Errorf("it is over the limit of %s", textfile.Size(limit)))
		}
		return err
	})
	return content, err
}

// Verified is Bytes for a file whose SHA-256 checksum is published at its URL plus .sha256.
func Verified(ctx context.Context, url string, limit int64) ([]byte, error) {
	published, err := Bytes(ctx, url+".sha256", 1<<10)
	if err != nil {
		return nil, err
	}
	content, err := Bytes(ctx, url, limit)
	if sum := fmt.Sprintf("%x", sha256.Sum256(content)); err == nil && !strings.HasPrefix(string(published), sum) {
		return nil, fmt.Errorf("%s has the SHA-256 checksum %s, not the one published beside it: check any mirror and proxy", url, sum)
	}
	return content, err
}

// Exists begins a download and drops it, since not every mirror answers HEAD.
func Exists(ctx context.Context, url string) error {
	return get(ctx, url, func(io.Reader) error { return nil })
}

// get tries again after a server's error or a broken connection.
func get(ctx context.Context, url string, read func(io.Reader) error) error {
	tries := 0
	err := retry.Until(ctx, retryPause, func() error {
		err := attempt(ctx, url, read)
		if tries++; tries == attempts {
			return retry.Permanent(err)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("downloading %s: %w", url, err)
	}
	return nil
}

func attempt(ctx context.Context, url string, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return retry.Permanent(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	refusal := fmt.Errorf("the server answered %s", response.Status)
	switch status := response.StatusCode; {
	case status == http.StatusOK:
		return read(response.Body)
	case status == http.StatusNotFound:
		return retry.Permanent(ErrNotFound)
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return refusal
	default:
		return retry.Permanent(refusal)
	}
}
