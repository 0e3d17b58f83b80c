# Takes the machine out of the cluster, and restores its settings. Features, containerd and images stay, for the next one.
param(
    [Parameter(Mandatory)][string]$CriSocket
)

if (-not (Get-Note ours)) { return }

Undo-Join $CriSocket
Remove-Note join.yaml
if (Test-Service kubelet) {
    Stop-Service -Name kubelet -Force
    $null = Invoke-Program sc.exe 'delete', 'kubelet'
}
# The next cluster may have another CNI, and containerd would go on using this one's file.
$allAreSaved = Get-Note cni-saved
Get-CniFile | Where-Object { $allAreSaved -or $_.Name -match '^(10-(flannel|calico|antrea)\.conf(list)?|calico-kubeconfig)$' } |
    ForEach-Object { Remove-Path "$CniFolder\$($_.Name)" }
Get-ChildItem -Path "$Notes\cni-before" -ErrorAction SilentlyContinue |
    ForEach-Object { Copy-Item -LiteralPath "$Notes\cni-before\$($_.Name)" -Destination $CniFolder -Recurse -Force }
Remove-Note cni-saved
Remove-Note cni-before

$ownConfig = Get-FileText "$ContainerdBin\config.toml.before-hybrid-e2e"
if ($ownConfig) {
    Stop-ServiceIfAny containerd
    Set-FileText "$ContainerdBin\config.toml" $ownConfig
    if (Test-Service containerd) { Start-Service -Name containerd -WarningAction SilentlyContinue }
    Remove-Path "$ContainerdBin\config.toml.before-hybrid-e2e"
}

# Where the earlier settings were not noted, Windows' defaults stand in for them.
$before = Get-Note settings-before
if (-not $before -and (Get-Note settings)) { $before = "ports 49152 16384`nupdates none" }
foreach ($line in $before.Split("`n")) {
    $setting, $first, $second = $line.Split(' ')
    switch ($setting) {
        ports { Set-DynamicPorts $first $second }
        updates { Set-RegistryNumber $UpdatePolicy NoAutoUpdate $first }
        override { Set-RegistryNumber $FeatureOverrides $first $second }
    }
}
Remove-Note settings
Remove-Note settings-before

$wasOff = (Get-Note test-signing-before) -eq 'False' -or ((Get-Note open-vswitch) -and -not (Get-Note test-signing-before))
if ($wasOff -and (Test-TestSigning)) { $null = Invoke-Program bcdedit.exe '/set', 'TESTSIGNING', 'OFF' }
Remove-Note open-vswitch
Remove-Note test-signing-before

$profiles = Get-Note firewall-profiles
if ($profiles) { Set-NetFirewallProfile -Name $profiles.Split(' ') -Enabled True }
Remove-Note firewall-profiles
if (Get-NetFirewallRule -Name $FirewallRule -ErrorAction SilentlyContinue) { Remove-NetFirewallRule -Name $FirewallRule }
Set-HostsEntry ''
Remove-NotedRoute
Remove-Note ours
