name: test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  linux:
    name: Lint and tests, with the lab
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          # The lab needs a later patch release than go.mod does.
          go-version: "1.26"
          check-latest: true
      # The tests break clusters on purpose, and those runs are not for the job's summary.
      - run: env -u GITHUB_STEP_SUMMARY .ci/run

  windows:
    name: The agent, the scripts and the real images on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2022, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        # Windows PowerShell 5.1, as on a node.
        shell: powershell
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          # The lab needs a later patch release than go.mod does.
          go-version: "1.26"
          check-latest: true
      - name: The agent's tests
        run: go test ./internal/agent/...
      - name: The scripts under PowerShell 5.1
        if: ${{ !cancelled() }}
        run: ./test/windows/Test-Scripts.ps1
      - name: IIS and agnhost under Docker
        if: ${{ !cancelled() }}
        run: |
          Start-Service docker
          go test -v -timeout 45m -tags windowscontainers ./test/windows
