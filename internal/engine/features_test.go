package engine

import (
	"testing"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"

	. "github.com/onsi/gomega"
)

func TestADeclarationOutranksTheProviderAndDetection(t *testing.T) {
	g := NewWithT(t)
	on, off := Features{FeatureDSR: true}, Features{FeatureDSR: false}
	detected, undetected := needDSR, NeedFeature(FeatureDSR, func(*Env) string { return "there is no sign of it" })
	for _, test := range []struct {
		need           Need
		user, provider Features
		reason         string
	}{
		{undetected, nil, nil, "pass --feature dsr=true"},
		{undetected, nil, on, ""},
		{undetected, off, on, "declared absent"},
		{undetected, on, off, ""},
		{detected, nil, nil, ""},
		{detected, off, nil, "declared absent"},
	} {
		got := test.need.Missing(&Env{Set: &fixtures.Set{}, Features: test.user.Over(test.provider)})
		g.Expect(got).To(ContainSubstring(test.reason), "%+v", test.user)
		g.Expect(got == "").To(Equal((test.reason == "")), "%v over %v: got %q, want %q", test.user, test.provider, got, test.reason)
	}
}

func TestAnUnknownFeatureIsRefused(t *testing.T) {
	g := NewWithT(t)
	err := (Features{"dsr": true, "DRS": false}).Validate()
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring(`"DRS": choose among dsr, `))
}
