package azure

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
)

// Making a credential sends no request.
func TestHalfSetVariablesNeverFallBackToTheUsersLogin(t *testing.T) {
	for _, set := range []string{
		"AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET", "AZURE_TENANT_ID AZURE_CLIENT_ID", "AZURE_CLIENT_ID AZURE_CLIENT_SECRET", "AZURE_FEDERATED_TOKEN_FILE",
	} {
		t.Run(set, func(t *testing.T) {
			g := NewWithT(t)
			for _, name := range append([]string{"AZURE_TENANT_ID"}, identityVariables...) {
				t.Setenv(name, "")
				g.Expect(os.Unsetenv(name)).To(Succeed())
			}
			for name := range strings.FieldsSeq(set) {
				t.Setenv(name, "value")
			}
			_, err := signIn(config.Azure{})
			g.Expect(err).To(MatchError(ContainSubstring("half set")))
		})
	}
}
