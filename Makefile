# `make help` lists the targets.

MODULE := github.com/hybrid-e2e/hybrid-e2e
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
AGENT_PLATFORMS := linux/amd64 linux/arm64 windows/amd64
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/hybrid-e2e/tools

# The lab builds its programs with the same settings, so that Kubernetes' client is compiled once.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
export PATH := $(PATH):$(TOOLS)/bin
LDFLAGS = -s -w -X $(MODULE)/internal/version.stamped=$(VERSION)

# These reach the shell as variables and unexpanded, so a regular expression may hold quotes and dollar signs.
SETTINGS := FOCUS SKIP PROFILE PROVIDER ARTIFACTS CONFIG ARGS
unexport $(filter-out ARTIFACTS,$(SETTINGS))
$(foreach name,$(SETTINGS),$(eval export E2E_$(name) := $$(value $(name))))
export E2E_KUBECONFIG := $(if $(filter command line,$(origin KUBECONFIG)),$(value KUBECONFIG))

.DEFAULT_GOAL := build
.NOTPARALLEL:
.PHONY: help build suite e2e

help: ## List the targets
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 18

build: ## Write bin/hybrid-e2e, and the agents beside it
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/hybrid-e2e
	@for platform in $(AGENT_PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		GOOS=$$os GOARCH=$$arch go build -ldflags '-s -w' -o "bin/agents/hybrid-e2e-agent-$$os-$$arch$$(GOOS=$$os go env GOEXE)" ./internal/agent/cmd || exit; \
	done

suite: ## Write bin/e2e.test, the compiled Ginkgo suite
	go test -c -vet=off -ldflags '$(LDFLAGS)' -o bin/e2e.test ./e2e

e2e: ## Run the Ginkgo suite; takes FOCUS, SKIP, PROFILE, PROVIDER, CONFIG, KUBECONFIG, ARTIFACTS and ARGS
	@hack/e2e.sh check
	@$(MAKE) --no-print-directory build suite
	@hack/e2e.sh run

include hack/test.mk
