version: "2"
run:
  timeout: 30m
  build-tags: [lab, full, kind, browser, packaging, wine, windowscontainers]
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
      dot-import-whitelist: [github.com/onsi/gomega, github.com/onsi/ginkgo/v2, github.com/hybrid-e2e/hybrid-e2e/internal/engine]
    depguard:
      rules:
        providers:
          files: ["${base-path}/suites/**", "${base-path}/fixtures/**", "${base-path}/reports/**", "${base-path}/internal/**", "${base-path}/framework/**"]
          deny:
            - pkg: github.com/hybrid-e2e/hybrid-e2e/infra
              desc: only e2e and cmd may know the provider, so that nothing else can learn which fault was injected
        specs:
          files: ["${base-path}/suites/**", "${base-path}/internal/engine/**", "!$test"]
          deny:
            - pkg: github.com/hybrid-e2e/hybrid-e2e/internal/diagnose
              desc: specs probe, and diagnosis explains their results afterwards
        engine:
          files: ["${base-path}/internal/engine/**", "${base-path}/fixtures/**", "${base-path}/internal/diagnose/**", "!$test"]
          deny:
            - pkg: github.com/hybrid-e2e/hybrid-e2e/suites
              desc: the engine is given its specs, and diagnosis their results
        upstream:
          files: ["!**/suites/control/**", "!$test"]
          deny:
            - pkg: k8s.io/kubernetes
              desc: importing it reads the environment and changes Ginkgo, so only the suite's binary may
        leaves:
          files: ["**/reports/result/*.go", "**/internal/cluster/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/hybrid-e2e/hybrid-e2e/reports/result, github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit, github.com/hybrid-e2e/hybrid-e2e/internal/retry]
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
