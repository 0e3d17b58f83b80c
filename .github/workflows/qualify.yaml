name: qualify

on:
  workflow_dispatch:
    inputs:
      provider:
        description: Where the clusters are made. The lab has stand-ins, and so never qualifies a version.
        type: choice
        options: [lab, azure]
      cni:
        description: The CNI
        type: choice
        options: [flannel, calico, antrea]
      versions:
        description: Its versions, oldest first, separated by commas
        required: true
        default: v0.28.4,v0.28.11
      kubernetes-versions:
        description: Versions of Kubernetes to cross them with
      windows-versions:
        description: Versions of Windows Server to cross them with
      not-applicable:
        description: Capabilities whose specs are excused

permissions:
  contents: read

jobs:
  qualify:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    # Inputs reach the shell as variables, never as text of the script.
    env:
      PROVIDER: ${{ inputs.provider }}
      CNI: ${{ inputs.cni }}
      VERSIONS: ${{ inputs.versions }}
      KUBERNETES_VERSIONS: ${{ inputs.kubernetes-versions }}
      WINDOWS_VERSIONS: ${{ inputs.windows-versions }}
      NOT_APPLICABLE: ${{ inputs.not-applicable }}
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
      - name: Qualify
        # The rest of the job's time is for removing a cluster.
        timeout-minutes: 310
        run: >-
          bin/hybrid-e2e qualify --config "examples/$PROVIDER.yaml" --cni "$CNI" --versions "$VERSIONS"
          --kubernetes-versions "$KUBERNETES_VERSIONS" --windows-versions "$WINDOWS_VERSIONS"
          --not-applicable "$NOT_APPLICABLE" --strict=${{ inputs.provider != 'lab' }} --yes
        env: &azure
          AZURE_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}
          AZURE_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}
          AZURE_CLIENT_ID: ${{ vars.AZURE_CLIENT_ID }}
          AZURE_CLIENT_SECRET: ${{ secrets.AZURE_CLIENT_SECRET }}
      - name: Remove what a cancelled qualification left
        if: ${{ !success() && inputs.provider == 'azure' && hashFiles('_artifacts/qualification.json') != '' }}
        run: bin/hybrid-e2e down --provider azure --name "$(jq -r .clusterName _artifacts/qualification.json)"
        env: *azure
      - uses: actions/upload-artifact@v4
        if: ${{ always() }}
        with:
          name: qualification
          path: _artifacts
