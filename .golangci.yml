version: "2"
run:
  timeout: 30m
  build-tags: [lab, full, kind, browser, packaging, windowscontainers]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nilerr, nolintlint, unconvert, usestdlibvars]
  settings:
    misspell:
      locale: ""
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # Errors may begin with a name such as Windows, and may end a sentence of advice.
      checks: [all, -ST1005, -ST1003, -QF1008]
    depguard:
      rules:
        providers:
          files: ["${base-path}/suites/**", "${base-path}/fixtures/**", "${base-path}/reports/**", "${base-path}/internal/**"]
          deny:
            - pkg: github.com/hybrid-e2e/hybrid-e2e/infra
              desc: only e2e and cmd may know the provider, so that nothing else can learn which fault was injected
        leaves:
          files: ["**/reports/result/*.go", "**/internal/cluster/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit]
          deny:
            - pkg: github.com/hybrid-e2e/hybrid-e2e
              desc: this package imports nothing of ours
        agent:
          files: ["**/internal/agent/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/hybrid-e2e/hybrid-e2e/internal/agent]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
