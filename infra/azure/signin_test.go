package azure

import (
	"os"
	"strings"
	"testing"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/internal/require"
)

// Making a credential sends no request.
func TestHalfSetVariablesNeverFallBackToTheUsersLogin(t *testing.T) {
	for _, set := range []string{
		"AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET", "AZURE_TENANT_ID AZURE_CLIENT_ID", "AZURE_CLIENT_ID AZURE_CLIENT_SECRET", "AZURE_FEDERATED_TOKEN_FILE",
	} {
		t.Run(set, func(t *testing.T) {
			for _, name := range append([]string{"AZURE_TENANT_ID"}, identityVariables...) {
				t.Setenv(name, "")
				require.OK(t, os.Unsetenv(name))
			}
			for name := range strings.FieldsSeq(set) {
				t.Setenv(name, "value")
			}
			_, err := signIn(config.Azure{})
			require.Error(t, err, "half set")
		})
	}
}
