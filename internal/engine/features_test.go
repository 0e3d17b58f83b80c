package engine

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestADeclarationOutranksTheProviderAndDetection(t *testing.T) {
	g := NewWithT(t)
	on, off := Features{FeatureDSR: true}, Features{FeatureDSR: false}
	detected := NeedFeature(FeatureDSR, AssumePresent)
	for _, test := range []struct {
		need           Need
		user, provider Features
		reason         string
	}{
		{NeedDSR, nil, nil, "pass --feature dsr=true"},
		{NeedDSR, nil, on, ""},
		{NeedDSR, off, on, "declared absent"},
		{NeedDSR, on, off, ""},
		{detected, nil, nil, ""},
		{detected, off, nil, "declared absent"},
	} {
		got := test.need.Missing(&Env{Features: test.user.Over(test.provider)})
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
