package engine

import (
	"strings"
	"testing"
)

func TestADeclarationOutranksTheProviderAndDetection(t *testing.T) {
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
		if !strings.Contains(got, test.reason) || (got == "") != (test.reason == "") {
			t.Errorf("%v over %v: got %q, want %q", test.user, test.provider, got, test.reason)
		}
	}
}

func TestAnUnknownFeatureIsRefused(t *testing.T) {
	if err := (Features{"dsr": true, "DRS": false}).Validate(); err == nil || !strings.Contains(err.Error(), `"DRS": choose among dsr, `) {
		t.Errorf("got %v", err)
	}
}
