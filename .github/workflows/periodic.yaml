name: periodic

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  lab:
    name: Hunt flakes in the lab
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
      - run: make build
      - run: bin/hybrid-e2e run --provider lab --profile extended --repeat 5 --yes
      - uses: actions/upload-artifact@v4
        if: ${{ always() }}
        with:
          name: lab
          path: _artifacts

  slow-tests:
    name: make ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        target: [test-faults, test-survive, test-entries, test-governed, test-gate, test-calico, test-packaging, test-kind]
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          # The lab needs a later patch release than go.mod does.
          go-version: "1.26"
          check-latest: true
      - run: env -u GITHUB_STEP_SUMMARY make ${{ matrix.target }}

  image:
    name: Build the image
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build -f deploy/Dockerfile -t hybrid-e2e .
      - run: docker run --rm hybrid-e2e list specs

  azure:
    name: Real Windows nodes in Azure
    # It costs money, so it runs only in a repository that has been given a subscription.
    if: ${{ vars.AZURE_SUBSCRIPTION_ID != '' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          # The lab needs a later patch release than go.mod does.
          go-version: "1.26"
          check-latest: true
      - run: make build
      - run: bin/hybrid-e2e run --provider azure --config examples/azure.yaml --profile extended --timeout 90m --yes
        env: &azure
          AZURE_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}
          AZURE_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}
          AZURE_CLIENT_ID: ${{ vars.AZURE_CLIENT_ID }}
          AZURE_CLIENT_SECRET: ${{ secrets.AZURE_CLIENT_SECRET }}
      - name: Remove what a cancelled run left
        if: ${{ !success() }}
        run: bin/hybrid-e2e down --config examples/azure.yaml
        env: *azure
      - uses: actions/upload-artifact@v4
        if: ${{ always() }}
        with:
          name: azure
          path: _artifacts
