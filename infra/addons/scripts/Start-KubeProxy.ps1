# Runs kube-proxy on this node, once the CNI has made its HNS network.

function Test-InSubnet([string]$Address, [string]$Subnet) {
    $network, $length = $Subnet.Split('/')
    $first, $second = $Address, $network | ForEach-Object { -join ($_.Split('.') | ForEach-Object { [Convert]::ToString([int]$_, 2).PadLeft(8, '0') }) }
    $first.Substring(0, $length) -eq $second.Substring(0, $length)
}

# Takes an address of the node's pod range out of use, by asking the CNI's own allocator for it.
function Request-Address([string]$Subnet) {
    # The allocator refuses to answer twice, but it keeps a file for each address, which names the holder.
    $holder = 'kube-proxy-source-vip'
    $leases = "C:\var\lib\cni\networks\$env:KUBE_NETWORK"
    if (Test-Path -LiteralPath $leases) {
        foreach ($lease in Get-ChildItem -LiteralPath $leases) {
            if ($lease.Name -notmatch '^[\d.]+$' -or -not (Get-FileText $lease.FullName).StartsWith($holder)) { continue }
            if (Test-InSubnet $lease.Name $Subnet) { return $lease.Name }
            # It is from a time when the node had another range.
            Remove-Path $lease.FullName
        }
    }
    $request = ConvertTo-Json -Compress -InputObject @{
        cniVersion = '0.3.0'
        name = $env:KUBE_NETWORK
        ipam = @{ type = 'host-local'; subnet = $Subnet; dataDir = 'C:\var\lib\cni\networks' }
    }
    $env:CNI_COMMAND, $env:CNI_CONTAINERID, $env:CNI_NETNS, $env:CNI_IFNAME, $env:CNI_PATH = 'ADD', $holder, 'none', 'none', $CniBin
    $answer = "$($request | & "$CniBin\host-local.exe")"
    if ($LASTEXITCODE -ne 0) { throw "reserving an address in ${Subnet}: $answer" }
    (ConvertFrom-Json -InputObject $answer).ips[0].address.Split('/')[0]
}

$kubeProxy = Get-Release $env:KUBE_PROXY_URL published
$network = Wait-Until "the HNS network $env:KUBE_NETWORK" { Find-HnsNetwork $env:KUBE_NETWORK }

# On an overlay, kube-proxy needs a pod address of its own as the source of what it forwards.
if ($env:SOURCE_VIP_ENDPOINT) {
    $sourceVip = (Wait-Until "the HNS endpoint $env:SOURCE_VIP_ENDPOINT" {
        Get-HnsEndpoint | Where-Object { $_.Name -eq $env:SOURCE_VIP_ENDPOINT }
    }).IPAddress
} else {
    $sourceVip = Request-Address $network.Subnets[0].AddressPrefix
}

Invoke-Daemon $kubeProxy (@(
    '--proxy-mode=kernelspace'
    "--kubeconfig=$(Save-Kubeconfig kube-proxy)"
    "--hostname-override=$env:NODE_NAME"
    "--network-name=$env:KUBE_NETWORK"
    "--source-vip=$sourceVip"
    "--healthz-bind-address=0.0.0.0:$env:HEALTH_PORT"
    '--v=2'
) + @("$env:EXTRA_FLAGS".Split(' ') | Where-Object { $_ }))
