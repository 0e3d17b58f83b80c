# A bare Windows Server 2022: features, services, the firewall, and the programs of containerd and Kubernetes.
Add-FakeSetup {
    $Fake.System = @{ Caption = 'Microsoft Windows Server 2022 Datacenter'; BuildNumber = '20348'; ProductType = 3 }
    $Fake.Revision = 4294
    $Fake.Hns = @{ Networks = @(@{ Name = 'nat'; Type = 'nat' }); PolicyLists = @() }
    $env:SSH_CLIENT = $null
    $Fake.Boots = 1
    # How many more times the machine tells its old boot time. It is -1 if no restart is under way.
    $Fake.AnswersBeforeRestart = -1
    $Fake.Features = @{ Containers = 'Available'; 'Hyper-V-PowerShell' = 'Available' }
    $Fake.OptionalFeatures = @{ 'Microsoft-Hyper-V' = 'Disabled'; 'Microsoft-Hyper-V-Online' = 'Disabled' }
    $Fake.Settings = @{ Ports = 'start=49152 num=16384'; TESTSIGNING = 'OFF' }
    $Fake.SecureBoot = $false
    $Fake.Services = @{}
    $Fake.Rules = @{}
    $Fake.Profiles = @{ Domain = 'False'; Private = 'True'; Public = 'True' }
    $Fake.Images = @()
    $Fake.Cluster = ''
    $Fake.Addresses = @(@{ IPAddress = '192.0.2.21'; InterfaceIndex = 7 })
    Write-FakeFile 'C:\Windows\System32\drivers\etc\hosts' "# Sample`r`n192.0.2.99 printer`r`n"

    foreach ($version in '2.3.4', '2.2.1') {
        $name = "containerd-$version-windows-amd64.tar.gz"
        $url = "https://github.test/containerd/containerd/releases/download/v$version/$name"
        $Web[$url] = "containerd $version"
        $Web["$url.sha256sum"] = "$(Get-FakeSha256 $Web[$url])  $name`n"
    }
    foreach ($version in 'v1.36.1', 'v1.36.2') {
        foreach ($program in 'kubelet', 'kubeadm', 'kube-log-runner') {
            $url = "https://k8s.test/$version/bin/windows/amd64/$program.exe"
            $Web[$url] = "$program $version"
            $Web["$url.sha256"] = Get-FakeSha256 $Web[$url]
        }
    }
}

function global:Assert-FakeProgram([string]$Name) {
    if (-not $env:Path.Split(';').Where({ $_ -like 'C:*' -and (Test-FakeFile "$_\$Name") })) { throw "$Name is not on the PATH" }
}

function global:Get-FakeService([string]$Name) {
    if (-not $Fake.Services.ContainsKey($Name)) { throw "Cannot find any service with service name '$Name'." }
    $Fake.Services[$Name]
}

Add-FakeCmdlet Get-CimInstance {
    if ($ClassName -eq 'Win32_Service') {
        if ($Filter -notmatch "^Name='(\w+)'$") { throw 'Invalid query' }
        if ($Fake.Services.ContainsKey($Matches[1])) { [pscustomobject]$Fake.Services[$Matches[1]] }
        return
    }
    if ($ClassName -ne 'Win32_OperatingSystem') { throw 'Invalid class' }
    if ($Fake.AnswersBeforeRestart -ge 0 -and $Fake.AnswersBeforeRestart-- -eq 0) {
        $Fake.Boots++
        foreach ($name in @($Fake.Features.Keys)) { $Fake.Features[$name] = $Fake.Features[$name].Replace('InstallPending', 'Installed') }
        throw 'A system shutdown is in progress.'
    }
    [pscustomobject]($Fake.System + @{ LastBootUpTime = ([datetime]'2026-01-01').AddHours($Fake.Boots) })
}
Add-FakeProgram shutdown.exe {
    if ($args[0] -ne '/r') { throw 'the machine would stay off' }
    if ($Fake.AnswersBeforeRestart -ge 0) { $global:LASTEXITCODE = 1190 } else { $Fake.AnswersBeforeRestart = 2 }
}

Add-FakeCmdlet Get-WindowsFeature { [pscustomobject]@{ InstallState = $Fake.Features[$Name[0]] } }
Add-FakeCmdlet Install-WindowsFeature {
    $Fake.Features[$Name[0]] = 'InstallPending'
    [pscustomobject]@{ Success = $true; ExitCode = 'SuccessRestartRequired' }
}
Add-FakeCmdlet Get-WindowsOptionalFeature { [pscustomobject]@{ State = $Fake.OptionalFeatures[$FeatureName] } }
Add-FakeCmdlet Enable-WindowsOptionalFeature {
    if (-not $NoRestart) { throw 'Enable-WindowsOptionalFeature would prompt' }
    $Fake.OptionalFeatures[$FeatureName[0]] = $Fake.OptionalFeatures['Microsoft-Hyper-V-Online'] = 'Enabled'
}
Add-FakeCmdlet Disable-WindowsOptionalFeature {
    if (-not $NoRestart) { throw 'Disable-WindowsOptionalFeature would prompt' }
    $Fake.OptionalFeatures[$FeatureName[0]] = 'Disabled'
}
Add-FakeProgram reg.exe {
    $name = "$(Get-FakeOption $args '/v')"
    if ($args[0] -eq 'add') { $Fake.Settings[$name] = [int](Get-FakeOption $args '/d') }
    elseif ($Fake.Settings.ContainsKey($name)) { $Fake.Settings.Remove($name) }
    else { throw 'The system was unable to find the specified registry key or value.' }
}
Add-FakeCmdlet Get-ItemProperty {
    if ($LiteralPath[0].EndsWith('\Windows NT\CurrentVersion')) { return [pscustomobject]@{ UBR = $Fake.Revision } }
    if ($Fake.Settings.Count -le 2) { throw [Management.Automation.ItemNotFoundException]"Cannot find path '$LiteralPath'" }
    [pscustomobject]$Fake.Settings
}
Add-FakeProgram netsh.exe {
    if ($args[2] -eq 'set') { $Fake.Settings.Ports = "$($args[-2..-1])"; return }
    'Protocol tcp Dynamic Port Range', ($Fake.Settings.Ports -replace 'start=', 'Start Port      : ' -replace ' num=', "`nNumber of Ports : ")
}
Add-FakeProgram bcdedit.exe {
    if ($args[0] -eq '/enum') { return "testsigning             $(@{ ON = 'Yes'; OFF = 'No' }[$Fake.Settings.TESTSIGNING])" }
    if ($Fake.SecureBoot) { throw 'The value is protected by Secure Boot policy and cannot be modified or deleted' }
    $Fake.Settings[$args[1]] = $args[2]
}

Add-FakeCmdlet Get-Service {
    if ($Fake.Services.ContainsKey($Name[0])) { [pscustomobject]$Fake.Services[$Name[0]] } else { Write-Error 'Cannot find any service' }
}
Add-FakeCmdlet New-Service {
    if ($Fake.Services.ContainsKey($Name)) { throw 'The specified service already exists' }
    $Fake.Services[$Name] = @{ PathName = $BinaryPathName; DependsOn = "$DependsOn"; StartupType = $StartupType; Status = 'Stopped' }
    [pscustomobject]$Fake.Services[$Name]
}
Add-FakeCmdlet Start-Service {
    if ($Fake.Features.Containers -ne 'Installed') { throw 'Failed to start service: the Containers feature is not ready' }
    if ($Name[0] -eq 'kubelet' -and -not $Fake.Cluster) { throw 'Failed to start service: the kubelet has no configuration' }
    (Get-FakeService $Name[0]).Status = 'Running'
}
Add-FakeCmdlet Stop-Service {
    foreach ($dependent in @($Fake.Services.Values).Where({ $_.DependsOn -eq $Name[0] -and $_.Status -eq 'Running' })) {
        if (-not $Force) { throw 'Cannot stop service because it has dependent services' }
        $dependent.Status = 'Stopped'
    }
    (Get-FakeService $Name[0]).Status = 'Stopped'
}
Add-FakeProgram sc.exe {
    $service = Get-FakeService $args[1]
    if ($args[0] -eq 'config') { $service.PathName = Get-FakeOption $args 'binPath=' }
    elseif ($args[0] -eq 'failure') { $service.OnFailure = Get-FakeOption $args 'actions=' }
    elseif ($args[0] -eq 'delete') { $Fake.Services.Remove($args[1]) }
    else { throw 'Unrecognized command' }
}

Add-FakeCmdlet Get-NetFirewallRule {
    if ($Fake.Rules.ContainsKey($Name[0])) { [pscustomobject]@{ Name = $Name[0] } } else { Write-Error 'No MSFT_NetFirewallRule objects found' }
}
Add-FakeCmdlet New-NetFirewallRule { $Fake.Rules.Add($Name, @{ Effect = "$Action $Direction"; From = $RemoteAddress }) }
Add-FakeCmdlet Set-NetFirewallRule { $Fake.Rules[$Name[0]].From = $RemoteAddress }
Add-FakeCmdlet Remove-NetFirewallRule { $Fake.Rules.Remove($Name[0]) }
Add-FakeCmdlet Get-NetFirewallProfile { foreach ($key in 'Domain', 'Private', 'Public') { [pscustomobject]@{ Name = $key; Enabled = $Fake.Profiles[$key] } } }
Add-FakeCmdlet Set-NetFirewallProfile { foreach ($key in $Name) { $Fake.Profiles[$key] = $Enabled } }

# The API server answers only to a machine with a route to kind's network.
Add-FakeCmdlet Test-NetConnection {
    $found = [regex]::Match((Read-FakeFile 'C:\Windows\System32\drivers\etc\hosts'), "(?m)^(\S+) $ComputerName\s").Groups[1].Value
    [pscustomobject]@{ RemoteAddress = $found; TcpTestSucceeded = $Port -eq 6443 -and $Fake.Routes.DestinationPrefix -contains '10.77.8.0/24' }
}

Add-FakeProgram tar.exe {
    if ($Fake.Services.ContainsKey('containerd') -and $Fake.Services.containerd.Status -eq 'Running') { throw "containerd.exe: Can't unlink already-existing object" }
    $folder = Get-FakeOption $args '-C'
    if ((Get-FakeOption $args '--strip-components') -ne '1') { $folder += '\bin' }
    foreach ($program in 'containerd.exe', 'ctr.exe') { Write-FakeFile "$folder\$program" (Read-FakeFile (Get-FakeOption $args '-xzf')) }
}
Add-FakeProgram containerd.exe {
    Assert-FakeProgram containerd.exe
    $null = Read-FakeFile (Get-FakeOption $args '--config')
    $Fake.Services.Add('containerd', @{ PathName = "containerd.exe $args"; DependsOn = ''; Status = 'Stopped' })
}
Add-FakeProgram ctr.exe {
    if ((Get-FakeService containerd).Status -ne 'Running') { throw 'ctr: failed to dial' }
    if ($args[-1] -eq 'version') { return }
    if ((Get-FakeOption $args '--namespace') -ne 'k8s.io') { throw 'the kubelet would not see this namespace' }
    if ($args -contains 'check') { return $Fake.Images }
    if ($args[-1] -notmatch '^[^/]+\.[^/]+/.+[:@]' -or $args[-1] -like '*missing*') { throw "ctr: failed to resolve reference $($args[-1]): not found" }
    $Fake.Images += $args[-1]
}

# A failed join leaves kubelet.conf behind, and quotes the token as kubeadm does for a malformed one.
Add-FakeProgram kubeadm.exe {
    Assert-FakeProgram kubeadm.exe
    if ($args[0] -eq 'reset') {
        [IO.File]::Delete((ConvertTo-FakePath 'C:\etc\kubernetes\kubelet.conf'))
        Remove-Item 'C:\var\lib\kubelet\*' -Recurse -Force
        $Fake.Cluster = ''
        return
    }
    Assert-FakeProgram kubelet.exe
    if (Test-FakeFile 'C:\etc\kubernetes\kubelet.conf') { throw '[ERROR FileAvailable--etc-kubernetes-kubelet.conf]: it already exists' }
    $file = Get-FakeOption $args '--config'
    if (-not @($Fake.Private.Keys).Where({ $file.StartsWith("$_\") })) { throw "any user could read $file" }
    $config = Read-FakeFile $file
    Write-FakeFile 'C:\etc\kubernetes\kubelet.conf' 'credentials'
    if ($config -match 'expire\.\w+') { throw "the token $($Matches[0]) is not valid" }
    $Fake.Cluster = [regex]::Match($config, 'sha256:\w+').Value
    (Get-FakeService kubelet).Status = 'Running'
}

# Microsoft publishes no reference for these. Calico's node-service.ps1 and AKS's scripts pipe objects to them as we do.
function global:Get-HnsNetwork { foreach ($network in $Fake.Hns.Networks) { [pscustomobject]$network } }
function global:Get-HnsPolicyList { foreach ($id in $Fake.Hns.PolicyLists) { [pscustomobject]@{ ID = $id } } }
function global:Remove-HnsPolicyList { process { $Fake.Hns.PolicyLists = @($Fake.Hns.PolicyLists -ne $_.ID) } }
function global:Remove-HnsNetwork {
    process {
        $name = $_.Name
        $Fake.Hns.Networks = @($Fake.Hns.Networks | Where-Object { $_.Name -ne $name })
    }
}
