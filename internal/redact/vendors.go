package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
	"github.com/BurntSushi/toml"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// The lengths of the words that are looked up. No vendor's token is shorter.
const (
	shortestToken = 20
	longestToken  = 2048
)

type vendorRules struct {
	keywords  *ahocorasick.Trie
	byKeyword map[string][]func() *regexp.Regexp
}

// loadVendorRules takes those of Gitleaks' rules that know a token by its own form. The others look for a name, as namedSecrets does.
var loadVendorRules = sync.OnceValue(func() vendorRules {
	var config struct {
		Rules []struct {
			ID, Regex, Path string
			Keywords        []string
		}
	}
	if _, err := toml.Decode(gitleaks.DefaultConfig, &config); err != nil {
		panic(err)
	}
	rules, keywords := vendorRules{byKeyword: map[string][]func() *regexp.Regexp{}}, ahocorasick.NewTrieBuilder()
	for _, rule := range config.Rules {
		if rule.Path != "" || rule.Regex == "" || strings.Contains(rule.Regex, `[\w.-]{0,50}?`) {
			continue
		}
		pattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(rule.Regex) })
		for _, keyword := range rule.Keywords {
			keyword = strings.ToLower(keyword)
			keywords.AddString(keyword)
			rules.byKeyword[keyword] = append(rules.byKeyword[keyword], pattern)
		}
	}
	rules.keywords = keywords.Build()
	return rules
})

// vendorTokens finds the access tokens of clouds, registries and other services.
func vendorTokens(text string) (found []span) {
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && text[end] > ' ' && strings.IndexByte("\"'`,;()[]{}<>\\", text[end]) < 0 {
			end++
		}
		if word := strings.TrimRight(text[start:end], ".:"); len(word) >= shortestToken && len(word) <= longestToken {
			if at := tokenIn(word); at != nil {
				found = append(found, span{start + at[0], start + at[1]})
			}
		}
		start = end + 1
	}
	return found
}

func tokenIn(word string) []int {
	if !strings.ContainsAny(word, "0123456789") && strings.ToLower(word) == word {
		return nil
	}
	rules := loadVendorRules()
	var tried []string
	for _, match := range rules.keywords.MatchString(strings.ToLower(word)) {
		keyword := match.MatchString()
		if slices.Contains(tried, keyword) {
			continue
		}
		tried = append(tried, keyword)
		for _, pattern := range rules.byKeyword[keyword] {
			if at := pattern().FindStringIndex(word); at != nil {
				return at
			}
		}
	}
	return nil
}
