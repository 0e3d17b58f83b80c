# Makes every change that needs a restart, and tells whether one is due.
param(
    # Open vSwitch needs Hyper-V's switch and cmdlets, but no hypervisor, and its driver is test-signed.
    [bool]$OpenVSwitch,
    # Switches of Windows' feature management: objects with an Id and a Value.
    [object[]]$Overrides = @()
)

New-PrivateFolder $Bin
if (-not (Get-Note ours)) {
    # A CNI may overwrite a file of the same name.
    New-Folder "$Notes\cni-before"
    Get-CniFile | ForEach-Object { Copy-Item -LiteralPath "$CniFolder\$($_.Name)" -Destination "$Notes\cni-before" -Recurse -Force }
    Set-Note cni-saved yes
}
Set-Note ours yes
$boot = Get-BootTime

# The note comes before the change, so that a crash between the two cannot lose the restart.
function Request-Restart { Set-Note restart-after $boot }

function Get-OptionalFeatureState([string]$Name) {
    [string](Get-WindowsOptionalFeature -Online -FeatureName $Name).State
}

if (-not (Get-Note settings)) {
    Request-Restart
    if (-not (Get-Note settings-before)) {
        # The labels are in the machine's language. The first number is the start, and the second the count.
        $ports = [regex]::Matches("$(Invoke-Program netsh.exe 'int', 'ipv4', 'show', 'dynamicport', 'tcp')", ':\s*(\d+)')
        $before = @("ports $($ports[0].Groups[1].Value) $($ports[1].Groups[1].Value)", "updates $(Get-RegistryNumber $UpdatePolicy NoAutoUpdate)")
        foreach ($override in $Overrides) { $before += "override $($override.Id) $(Get-RegistryNumber $FeatureOverrides $override.Id)" }
        Set-Note settings-before ($before -join "`n")
    }
    # An update would restart the node in the middle of a test.
    Set-RegistryNumber $UpdatePolicy NoAutoUpdate 1
    foreach ($override in $Overrides) { Set-RegistryNumber $FeatureOverrides $override.Id $override.Value }
    # This gives outgoing connections twice the usual ports, all of them above the NodePort range.
    Set-DynamicPorts 34000 31536
    Set-Note settings done
}

$features = @('Containers')
if ($OpenVSwitch) { $features += 'Hyper-V-PowerShell' }
foreach ($name in $features) {
    $state = [string](Get-WindowsFeature -Name $name).InstallState
    if ($state -eq 'Installed') { continue }
    Request-Restart
    if ($state -eq 'InstallPending') { continue }
    $outcome = Install-WindowsFeature -Name $name -WarningAction SilentlyContinue
    if (-not $outcome.Success) { throw "the feature $name could not be installed ($($outcome.ExitCode)): see C:\Windows\Logs\CBS\CBS.log" }
}

if ($OpenVSwitch -and -not (Get-Note open-vswitch)) {
    Request-Restart
    # Unlike Install-WindowsFeature, this does not ask for a processor that can virtualize.
    if ((Get-OptionalFeatureState Microsoft-Hyper-V) -notlike 'Enable*') {
        Set-Note hypervisor-is-ours yes
        $null = Enable-WindowsOptionalFeature -Online -FeatureName Microsoft-Hyper-V -All -NoRestart -WarningAction SilentlyContinue
    }
    if (Get-Note hypervisor-is-ours) {
        $null = Disable-WindowsOptionalFeature -Online -FeatureName Microsoft-Hyper-V-Online -NoRestart -WarningAction SilentlyContinue
    }
    if (-not (Get-Note test-signing-before)) { Set-Note test-signing-before (Test-TestSigning) }
    try {
        $null = Invoke-Program bcdedit.exe '/set', 'TESTSIGNING', 'ON'
    } catch {
        throw "$($_.Exception.Message). Antrea's driver needs test signing, which needs Secure Boot to be off"
    }
    Set-Note open-vswitch done
}

@{ restart = (Get-Note restart-after) -eq $boot; bootTime = $boot }
