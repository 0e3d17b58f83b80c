package builder

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
)

// kindTokenID is the public half of the token that every kind cluster starts with. The other half is public too.
const kindTokenID = "abcdef"

func (b *build) revokeKindToken(ctx context.Context) error { return b.revokeToken(ctx, kindTokenID) }

func (b *build) revokeToken(ctx context.Context, id string) error {
	err := b.access.cluster.Client.CoreV1().Secrets(metav1.NamespaceSystem).Delete(ctx, "bootstrap-token-"+id, metav1.DeleteOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("revoking the bootstrap token %s: %w", id, err)
	}
	return nil
}

// withToken lends a new bootstrap token. It is made through the API, so that it is on no command line.
func (b *build) withToken(ctx context.Context, use func(token string) error) error {
	random := strings.ToLower(rand.Text())
	id, secret := random[:6], random[6:22]
	_, err := b.access.cluster.Client.CoreV1().Secrets(metav1.NamespaceSystem).Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "bootstrap-token-" + id},
		Type:       corev1.SecretTypeBootstrapToken,
		StringData: map[string]string{
			"token-id":                       id,
			"token-secret":                   secret,
			"expiration":                     time.Now().Add(tokenLifetime).UTC().Format(time.RFC3339),
			"usage-bootstrap-authentication": "true",
			"usage-bootstrap-signing":        "true",
			"auth-extra-groups":              "system:bootstrappers:kubeadm:default-node-token",
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("making a bootstrap token: %w", err)
	}
	// A token that cannot be revoked now still expires.
	defer func() { _ = b.revokeToken(ctx, id) }()
	return use(id + "." + secret)
}

// caCertHash is the pin that kubeadm takes: the digest of the CA's public key.
func caCertHash(caPEM []byte) (string, error) {
	certificates, err := cert.ParseCertsPEM(caPEM)
	if err != nil {
		return "", fmt.Errorf("reading the cluster's CA: %w", err)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(certificates[0].RawSubjectPublicKeyInfo)), nil
}
