# A Hyper-V host with another user's switch and VM. A disk is a text file, to which Dismount-VHD adds the answer file.
# Guests run in this same session, so they share the host's drive and addresses.
Add-FakeSetup {
    $Fake.Host = @{ Integrity = 'S-1-16-12288'; Vmms = 'Running'; FreeKiB = 32GB / 1KB; Processors = 8; Dns = '127.0.0.1', '192.0.2.53', '192.0.2.53' }
    $Fake.Switches = @{ "Bob's switch" = 'External' }
    $Fake.Nats = @{}
    $Fake.VMs = @{ "Bob's VM" = @{ Name = "Bob's VM"; State = 'Running'; Path = 'C:\Virtual Machines\Bob'; SwitchName = "Bob's switch"; Disk = '' } }
    $Fake.Mounted = ''
    $Fake.Image = @{ Partitions = 'System', 'Reserved', 'Basic', 'Recovery'; State = 'IMAGE_STATE_GENERALIZE_RESEAL_TO_OOBE' }
    # How many logins each guest refuses while it starts, and whether it finds a DHCP server.
    $global:Guests = @{ Refusals = 0; Logins = @{}; Dhcp = $true; Current = $null }
    Remove-PSDrive -Name W -Scope Global -ErrorAction SilentlyContinue
    Write-FakeFile "C:\Bob's images\server 2022.vhdx" 'vhdx size=40'
    Write-FakeFile "C:\Virtual Machines\Bob\disk.vhdx" 'vhdx size=1'
    Write-FakeFile 'C:\Windows\Setup\State\State.ini' "[State]`r`nImageState=IMAGE_STATE_COMPLETE"
    $Web['https://images.test/noble/ubuntu.img'] = 'qcow2'
    $Web['https://images.test/noble/SHA256SUMS'] = "$(Get-FakeSha256 other) *other-ubuntu.img`n$(Get-FakeSha256 qcow2) *ubuntu.img`n"
}

function global:Get-FakeVM([string]$Name) {
    if (-not $Fake.VMs.ContainsKey($Name)) { throw "Hyper-V was unable to find a virtual machine with name `"$Name`"." }
    $Fake.VMs[$Name]
}

function global:Get-FakeStoppedVM([string]$Name) {
    if ((Get-FakeVM $Name).State -ne 'Off') { throw 'The operation cannot be performed while the virtual machine is in its current state.' }
    $Fake.VMs[$Name]
}

function global:Read-FakeDisk([string]$Path) {
    $text = Read-FakeFile $Path
    if (-not $text.StartsWith('vhdx')) { throw 'The file or directory is corrupted and unreadable.' }
    if ($text.Contains(' sparse')) { throw 'Virtual hard disk files must be uncompressed and unencrypted and must not be sparse.' }
    $text
}

Add-FakeCmdlet Get-ItemProperty { [pscustomobject]@{ UBR = 4294 } }
Add-FakeProgram whoami.exe { "Mandatory Label $($Fake.Host.Integrity)" }
Add-FakeCmdlet Get-Service { if ($Name[0] -eq 'vmms' -and $Fake.Host.Vmms) { [pscustomobject]@{ Status = $Fake.Host.Vmms } } else { Write-Error 'Cannot find any service' } }
Add-FakeCmdlet Get-CimInstance {
    [pscustomobject]@{ FreePhysicalMemory = $Fake.Host.FreeKiB; Caption = 'Server'; BuildNumber = '20348'; ProductType = 3; LastBootUpTime = [datetime]'2026-01-01' }
}
Add-FakeCmdlet Get-VMHost { [pscustomobject]@{ LogicalProcessorCount = $Fake.Host.Processors } }
Add-FakeCmdlet Get-DnsClientServerAddress { [pscustomobject]@{ ServerAddresses = @() }, [pscustomobject]@{ ServerAddresses = $Fake.Host.Dns } }

Add-FakeCmdlet Get-NetAdapter { foreach ($key in @($Fake.Adapters.Keys)) { [pscustomobject]@{ Name = $key; InterfaceIndex = $Fake.Adapters[$key] } } }
Add-FakeCmdlet Get-VMSwitch { foreach ($key in @($Fake.Switches.Keys)) { [pscustomobject]@{ Name = $key } } }
Add-FakeCmdlet New-VMSwitch {
    $Fake.Switches.Add($Name, $SwitchType)
    $Fake.Adapters["vEthernet ($Name)"] = 31
}
Add-FakeCmdlet Remove-VMSwitch {
    if (-not $Force) { throw 'Remove-VMSwitch would prompt' }
    $Fake.Switches.Remove($Name[0])
    $Fake.Adapters.Remove("vEthernet ($Name)")
    $Fake.Routes = @($Fake.Routes.Where({ $_.InterfaceAlias -ne "vEthernet ($Name)" }))
}
Add-FakeCmdlet New-NetIPAddress {
    if ($Fake.Addresses.Where({ $_.IPAddress -eq $IPAddress })) { throw 'Instance MSFT_NetIPAddress already exists' }
    $null = Get-FakeAdapter $InterfaceIndex
    $Fake.Addresses += @{ IPAddress = $IPAddress; PrefixLength = $PrefixLength; InterfaceIndex = $InterfaceIndex; PrefixOrigin = 'Manual' }
}
Add-FakeCmdlet Remove-NetIPAddress {
    if (-not $PSBoundParameters.ContainsKey('Confirm')) { throw 'Remove-NetIPAddress would prompt' }
    $Fake.Addresses = @($Fake.Addresses.Where({ $_.IPAddress -notin $IPAddress }))
}
Add-FakeCmdlet Get-NetNat { foreach ($key in @($Fake.Nats.Keys)) { [pscustomobject]@{ Name = $key; InternalIPInterfaceAddressPrefix = $Fake.Nats[$key] } } }
Add-FakeCmdlet New-NetNat {
    if ($Fake.Nats.Count) { throw 'The parameter is incorrect.' }
    $Fake.Nats[$Name] = $InternalIPInterfaceAddressPrefix
}
Add-FakeCmdlet Remove-NetNat {
    if (-not $PSBoundParameters.ContainsKey('Confirm')) { throw 'Remove-NetNat would prompt' }
    if ($Name) { $Fake.Nats.Remove($Name[0]) } else { $Fake.Nats.Clear() }
}

Add-FakeProgram qemu-img.exe { Write-FakeFile $args[-1] "$(Get-FakeOption $args '-O') size=3 sparse from=$(Read-FakeFile $args[-2])" }
Add-FakeProgram fsutil.exe { Write-FakeFile $args[2] (Read-FakeFile $args[2]).Replace(' sparse', '') }
Add-FakeCmdlet Get-VHD { [pscustomobject]@{ Size = 1GB * [regex]::Match((Read-FakeDisk $Path[0]), 'size=(\d+)').Groups[1].Value } }
Add-FakeCmdlet Resize-VHD { Write-FakeFile $Path[0] ((Read-FakeDisk $Path[0]) -replace 'size=\d+', "size=$($SizeBytes / 1GB)") }
Add-FakeCmdlet New-VHD {
    if (Test-FakeFile $Path[0]) { throw 'The file exists.' }
    Write-FakeFile $Path[0] "$(Read-FakeDisk $ParentPath) parent=$ParentPath"
}
Add-FakeCmdlet Mount-VHD {
    if ($Fake.Mounted) { throw 'The disk is offline because its identifier collides with that of a disk that is online.' }
    $Fake.Mounted = $Path[0]
    if ($Passthru) { [pscustomobject]@{ DiskNumber = 4 } }
}
Add-FakeCmdlet Get-Partition {
    if (-not $Fake.Mounted -or $DiskNumber[0] -ne 4) { throw 'No MSFT_Partition objects found' }
    $number = 0
    foreach ($type in $Fake.Image.Partitions) {
        $number++
        if (-not $PartitionNumber -or $number -in $PartitionNumber) { [pscustomobject]@{ PartitionNumber = $number; Type = $type; DriveLetter = [char]'W' } }
    }
}
Add-FakeCmdlet Add-PartitionAccessPath {
    Write-FakeFile 'C:\volume\Windows\System32\ntoskrnl.exe' ''
    Write-FakeFile 'C:\volume\Windows\Setup\State\State.ini' "[State]`r`nImageState=$($Fake.Image.State)"
    $null = New-PSDrive -Name W -PSProvider FileSystem -Root (ConvertTo-FakePath 'C:\volume') -Scope Global
}
Add-FakeCmdlet Dismount-VHD {
    if ($Fake.Mounted -ne $Path[0]) { throw 'The virtual hard disk is not attached.' }
    $Fake.Mounted = ''
    $answers = 'C:\volume\Windows\Panther\unattend.xml'
    if (Test-FakeFile $answers) {
        $text = Read-FakeFile $answers
        if ($text -and -not $Fake.Private['W:\Windows\Panther\unattend.xml']) { throw 'any user could read the answer file' }
        Write-FakeFile $Path[0] "$(Read-FakeFile $Path[0])`n$text"
    }
    $Fake.Private.Remove('W:\Windows\Panther\unattend.xml')
    if (Test-Path 'C:\volume') {
        Remove-PSDrive -Name W -Scope Global
        [IO.Directory]::Delete((ConvertTo-FakePath 'C:\volume'), $true)
    }
}
# Windows cannot delete a disk that is mounted.
function global:Remove-Item([string]$LiteralPath, [switch]$Recurse, [switch]$Force) {
    if ($Fake.Mounted.StartsWith($LiteralPath)) { throw 'The process cannot access the file because it is being used by another process.' }
    Microsoft.PowerShell.Management\Remove-Item @PSBoundParameters
}

Add-FakeCmdlet Get-VM {
    if ($Fake.Host.Vmms -ne 'Running') { throw 'Hyper-V encountered an error trying to access an object' }
    foreach ($vm in @($Fake.VMs.Values)) { [pscustomobject]$vm }
}
Add-FakeCmdlet New-VM {
    $null = Read-FakeDisk $VHDPath
    if (-not $Fake.Switches.ContainsKey($SwitchName)) { throw "Hyper-V was unable to find a virtual switch with name `"$SwitchName`"." }
    $Fake.VMs.Add($Name, @{ Name = $Name; State = 'Off'; Path = "$Path\$Name"; Generation = $Generation; Disk = $VHDPath; SwitchName = $SwitchName; Dvds = @() })
    [pscustomobject]$Fake.VMs[$Name]
}
Add-FakeCmdlet Set-VM { (Get-FakeStoppedVM $Name[0]).Size = "$ProcessorCount CPUs $($MemoryStartupBytes / 1GB) GiB static=$StaticMemory checkpoints=$AutomaticCheckpointsEnabled" }
Add-FakeCmdlet Set-VMFirmware { (Get-FakeStoppedVM $VMName[0]).SecureBoot = $EnableSecureBoot }
Add-FakeCmdlet Set-VMComPort { (Get-FakeStoppedVM $VMName[0]).Com = $Path }
Add-FakeCmdlet Set-VMNetworkAdapter {
    if ($StaticMacAddress -notmatch '^[0-9a-f][02468ace][0-9a-f]{10}$') { throw 'The MAC address is not a valid unicast one.' }
    $vm = Get-FakeStoppedVM $VMName
    $vm.Mac, $vm.Spoofing = $StaticMacAddress, $MacAddressSpoofing
}
Add-FakeCmdlet Get-VMDvdDrive { (Get-FakeVM $VMName[0]).Dvds }
Add-FakeCmdlet Add-VMDvdDrive {
    if (-not (Test-FakeFile $Path)) { throw 'The system cannot find the file specified.' }
    (Get-FakeVM $VMName[0]).Dvds += $Path
}
Add-FakeCmdlet Start-VM { (Get-FakeVM $Name[0]).State = 'Running' }
Add-FakeCmdlet Stop-VM { (Get-FakeVM $Name[0]).State = 'Off' }
Add-FakeCmdlet Remove-VM {
    if (-not $Force) { throw 'Remove-VM would prompt' }
    $Fake.VMs.Remove((Get-FakeStoppedVM $Name[0]).Name)
}

# A guest admits the password of the answer file on its disk.
Add-FakeCmdlet Invoke-Command {
    $vm = Get-FakeVM $VMName[0]
    $Guests.Logins[$vm.Name] = 1 + $Guests.Logins[$vm.Name]
    $answers = [xml](Read-FakeDisk $vm.Disk).Split("`n", 2)[1]
    $admitted = $Credential.UserName -eq 'Administrator' -and $Credential.GetNetworkCredential().Password -ceq $answers.GetElementsByTagName('Value')[0].InnerText
    if ($vm.State -ne 'Running' -or -not $admitted -or $Guests.Logins[$vm.Name] -le $Guests.Refusals) { throw 'The credential is invalid.' }

    $hostAddresses = $Fake.Addresses
    $Guests.Current = $vm
    $Fake.Addresses = @(@{ IPAddress = '169.254.1.1'; InterfaceIndex = 7 })
    if ($vm.ContainsKey('Lease')) { $Fake.Addresses = @(@{ IPAddress = $vm.Lease; InterfaceIndex = 7 }) }
    try { $InputObject | & $ScriptBlock } finally { $Fake.Addresses = $hostAddresses }
}
Add-FakeProgram ipconfig.exe {
    if (-not $Guests.Dhcp) { throw 'unable to contact your DHCP server' }
    $Guests.Current.Lease = (4, 6, 8, 10).ForEach({ [Convert]::ToInt32($Guests.Current.Mac.Substring($_, 2), 16) }) -join '.'
    $Fake.Addresses = @(@{ IPAddress = $Guests.Current.Lease; InterfaceIndex = 7 })
}
