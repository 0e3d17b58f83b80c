# What the scripts of this folder share. It runs before each of them.

# kubeadm.exe completes the kubelet's paths with the letter of its own drive, so all of this is on C:.
$Bin = 'C:\k'
$ContainerdBin = 'C:\Program Files\containerd'
$KubeletConf = 'C:\etc\kubernetes\kubelet.conf'
# Notes of what was done, for a later run. The note 'ours' is there from the first change until a reset.
$Notes = 'C:\k\hybrid-e2e'
$FirewallRule = 'hybrid-e2e-cluster'
$CniFolder = 'C:\etc\cni\net.d'
$UpdatePolicy = 'HKLM\SOFTWARE\Policies\Microsoft\Windows\WindowsUpdate\AU'
$FeatureOverrides = 'HKLM\SYSTEM\CurrentControlSet\Policies\Microsoft\FeatureManagement\Overrides'

# kubeadm runs kubelet.exe by name, and a session may be older than the machine's PATH.
if (-not "$env:Path".StartsWith("$Bin;")) { $env:Path = "$Bin;$ContainerdBin;$env:Path" }

function Get-Note([string]$Name) { Get-FileText "$Notes\$Name" }
function Set-Note([string]$Name, [string]$Text) { Set-FileText "$Notes\$Name" $Text }
function Remove-Note([string]$Name) { Remove-Path "$Notes\$Name" }

function Get-BootTime {
    [string](Get-CimInstance -ClassName Win32_OperatingSystem).LastBootUpTime.ToUniversalTime().Ticks
}

function Test-Service([string]$Name) {
    [bool](Get-Service -Name $Name -ErrorAction SilentlyContinue)
}

function Stop-ServiceIfAny([string]$Name) {
    if (Test-Service $Name) { Stop-Service -Name $Name -Force }
}

# Returns 'none' if the value is not set.
function Get-RegistryNumber([string]$Key, [string]$Name) {
    # Unlike reg.exe, this tells a key that does not exist from one that cannot be read.
    try { $values = Get-ItemProperty -LiteralPath "Registry::$Key" } catch [Management.Automation.ItemNotFoundException] { return 'none' }
    if ($values -and $values.PSObject.Properties[$Name]) { "$($values.$Name)" } else { 'none' }
}

function Set-RegistryNumber([string]$Key, [string]$Name, [string]$Value) {
    if ($Value -ne 'none') {
        $null = Invoke-Program reg.exe 'add', $Key, '/v', $Name, '/t', 'REG_DWORD', '/d', $Value, '/f'
    } elseif ((Get-RegistryNumber $Key $Name) -ne 'none') {
        $null = Invoke-Program reg.exe 'delete', $Key, '/v', $Name, '/f'
    }
}

function Set-DynamicPorts([int]$Start, [int]$Count) {
    $null = Invoke-Program netsh.exe 'int', 'ipv4', 'set', 'dynamicport', 'tcp', "start=$Start", "num=$Count"
}

function Test-TestSigning { "$(Invoke-Program bcdedit.exe '/enum', '{current}')" -match 'testsigning\s+Yes' }

function Get-CniFile { Get-ChildItem -Path $CniFolder -ErrorAction SilentlyContinue }

function Add-MachinePath([string]$Folder) {
    $path = "$([Environment]::GetEnvironmentVariable('Path', 'Machine'))"
    if ($path.Split(';') -notcontains $Folder) {
        [Environment]::SetEnvironmentVariable('Path', $path.TrimEnd(';') + ";$Folder", 'Machine')
    }
}

# Replaces our line of the hosts file, or removes it if $Entry is empty.
function Set-HostsEntry([string]$Entry) {
    $hosts = "$env:SystemRoot\System32\drivers\etc\hosts"
    $mark = ' # hybrid-e2e'
    $old = @((Get-FileText $hosts).TrimEnd() -split '\r?\n')
    $new = @($old | Where-Object { -not $_.EndsWith($mark) })
    if ($Entry) { $new += $Entry + $mark }
    if (($new -join "`n") -cne ($old -join "`n")) { Set-FileText $hosts (($new -join "`r`n") + "`r`n") 'Default' }
}

function Remove-NotedRoute {
    $destination, $gateway = (Get-Note route).Split(' ')
    if (Get-NetRoute | Where-Object { $_.DestinationPrefix -eq $destination -and $_.NextHop -eq $gateway }) {
        Remove-NetRoute -DestinationPrefix $destination -NextHop $gateway -Confirm:$false
    }
    Remove-Note route
}

# Neither kubeadm nor a restart removes these, and the next cluster may give the node another range or another CNI.
function Remove-ClusterNetwork {
    $networks = @(Get-HnsNetwork | Where-Object {
            $_.Name -match '^(Calico|flannel\.\d+$|antrea-hnsnetwork$)' -or ($_.Name -eq 'External' -and $_.Type -eq 'Overlay')
        })
    if ($networks) {
        # kube-proxy's load balancers. Endpoints go with their network.
        Get-HnsPolicyList | ForEach-Object { $null = $_ | Remove-HnsPolicyList }
        $networks | ForEach-Object { $null = $_ | Remove-HnsNetwork }
    }
    foreach ($state in 'C:\var\lib\cni', 'C:\var\lib\calico', 'C:\var\run\calico', 'C:\run\flannel') { Remove-Path $state }
}

# Undoes a join, or what there is of one.
function Undo-Join([string]$CriSocket) {
    if (Get-Note joining) {
        Remove-Note joined
        Stop-ServiceIfAny kubelet
        $null = Invoke-Program kubeadm.exe 'reset', '--force', '--cri-socket', $CriSocket
        Remove-ClusterNetwork
        Remove-Note joining
    }
}
