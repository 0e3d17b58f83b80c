# Installs containerd as a running service. One that is as it should be is not disturbed.
param(
    [Parameter(Mandatory)][string]$Url,
    [Parameter(Mandatory)][string]$Config,
    # Objects with the Folder and the Text of a registry's hosts.toml.
    [object[]]$Mirrors = @()
)

New-Folder $ContainerdBin, $CniFolder, 'C:\opt\cni\bin', 'C:\var\log\containerd'

if ((Get-Note containerd) -ne $Url) {
    $archive = "$Notes\containerd.tar.gz"
    Save-Download $Url (Get-PublishedSha256 $Url "$Url.sha256sum") $archive
    Remove-Note containerd
    Stop-ServiceIfAny containerd
    $null = Invoke-Program tar.exe '-xzf', $archive, '-C', $ContainerdBin, '--strip-components', '1'
    Remove-Path $archive
    Add-MachinePath $ContainerdBin
    Set-Note containerd $Url
}

$configPath = "$ContainerdBin\config.toml"
$current = Get-FileText $configPath
if ($current -cne $Config) {
    Stop-ServiceIfAny containerd
    if ($current -and -not $current.StartsWith($Config.Split("`n")[0])) {
        Copy-Item -LiteralPath $configPath -Destination "$configPath.before-hybrid-e2e" -Force
    }
    Set-FileText $configPath $Config
}

# containerd reads these at each pull.
Remove-Path "$Notes\registries"
foreach ($mirror in $Mirrors) { Set-FileText "$Notes\registries\$($mirror.Folder)\hosts.toml" $mirror.Text }

$log = 'C:\var\log\containerd\containerd.log'
if (-not (Test-Service containerd)) {
    $null = Invoke-Program containerd.exe '--register-service', '--config', $configPath, '--log-file', $log
}
Start-Service -Name containerd -WarningAction SilentlyContinue
try {
    # ctr waits for the pipe to appear.
    $null = Invoke-Program ctr.exe '--connect-timeout', '60s', 'version'
} catch {
    throw "containerd does not answer; see ${log}: $($_.Exception.Message)"
}
