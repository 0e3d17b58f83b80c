# The means to write fakes, and the fakes that any Windows machine needs: network, downloads and permissions.
$global:Setups = @()
$global:Calls = New-Object Collections.Generic.List[string]
$env:SystemRoot = 'C:\Windows'
$env:ProgramFiles = 'C:\Program Files'

# A setup fills in $Fake and the drive for a new machine.
function global:Add-FakeSetup([scriptblock]$Setup) { $global:Setups += $Setup }

function global:Reset-Fakes {
    $global:Fake = @{}
    # What curl.exe can fetch, by URL. It is no part of the machine's state.
    $global:Web = @{}
    $global:MayFail = $false
    $Calls.Clear()
    foreach ($setup in $Setups) { $null = & $setup }
}

function global:Enter-FakeCall([string]$Call) {
    if ($Call.StartsWith('Get-')) { return }
    $Calls.Add($Call)
    if ($global:MayFail -and -not $global:Failed.Contains($Call)) {
        $global:MayFail = $false
        $global:Failed.Add($Call)
        throw 'injected failure'
    }
}

# A call is known by its cmdlet and what it acts on.
function global:Format-FakeCall([string]$Cmdlet, $Parameters) {
    "$Cmdlet $($Parameters['Name'])$($Parameters['VMName'])$($Parameters['Path'])".Trim()
}

# The body gets the parameters that cmdlets.txt lists for the name.
function global:Add-FakeCmdlet([string]$Name, [scriptblock]$Body) {
    if (-not $Signatures[$Name]) { throw "cmdlets.txt lacks $Name" }
    Set-Item "function:global:$Name" "$($Signatures[$Name]) Enter-FakeCall (Format-FakeCall $Name `$PSBoundParameters); $Body"
}

# The body gets $args. If it throws, the program prints the message on standard error and exits with 1.
function global:Add-FakeProgram([string]$Name, [scriptblock]$Body) {
    Set-Item "function:global:$Name" @"
`$ErrorActionPreference = 'Stop'
try { Enter-FakeCall "$Name `$args"; `$global:LASTEXITCODE = 0; $Body }
catch { `$global:LASTEXITCODE = 1; Write-Error `$_.Exception.Message -ErrorAction Continue }
"@
}

function global:Get-FakeOption([string[]]$Arguments, [string]$Option) {
    $at = [array]::IndexOf($Arguments, $Option)
    if ($at -ge 0) { $Arguments[$at + 1] }
}

function global:ConvertTo-FakePath([string]$Path) { $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path) }
function global:Test-FakeFile([string]$Path) { [IO.File]::Exists((ConvertTo-FakePath $Path)) }
function global:Read-FakeFile([string]$Path) { [IO.File]::ReadAllText((ConvertTo-FakePath $Path)) }
function global:Write-FakeFile([string]$Path, [string]$Text) {
    $real = ConvertTo-FakePath $Path
    $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($real))
    [IO.File]::WriteAllText($real, $Text)
}

function global:Get-FakeSha256([string]$Text) {
    [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash([Text.Encoding]::UTF8.GetBytes($Text))).Replace('-', '').ToLower()
}

function global:Get-FakeAdapter([int]$Index) {
    foreach ($name in $Fake.Adapters.Keys) { if ($Fake.Adapters[$name] -eq $Index) { return $name } }
    throw "Element not found: interface $Index"
}

Add-FakeSetup {
    $Fake.Adapters = @{ 'Ethernet0 2' = 7 }
    $Fake.Addresses = @()
    $Fake.Routes = @(@{ DestinationPrefix = '0.0.0.0/0'; NextHop = '192.0.2.1'; InterfaceIndex = 7; InterfaceAlias = 'Ethernet0 2'; RouteMetric = 0; InterfaceMetric = 25 })
    $Fake.Private = @{}
}

Add-FakeCmdlet Get-NetIPAddress { foreach ($address in $Fake.Addresses) { [pscustomobject]$address } }
Add-FakeCmdlet Get-NetRoute { foreach ($route in $Fake.Routes) { [pscustomobject]$route } }
Add-FakeCmdlet New-NetRoute {
    if ($Fake.Routes.Where({ $_.DestinationPrefix -eq $DestinationPrefix -and $_.NextHop -eq $NextHop })) { throw 'Instance MSFT_NetRoute already exists' }
    $Fake.Routes += @{ DestinationPrefix = $DestinationPrefix; NextHop = $NextHop; InterfaceIndex = $InterfaceIndex; InterfaceAlias = Get-FakeAdapter $InterfaceIndex }
    $Fake.Routes[-1]
}
Add-FakeCmdlet Remove-NetRoute {
    if (-not $PSBoundParameters.ContainsKey('Confirm')) { throw 'Remove-NetRoute would prompt' }
    $gone, $kept = $Fake.Routes.Where({
            (-not $DestinationPrefix -or $_.DestinationPrefix -in $DestinationPrefix) -and
            (-not $NextHop -or $_.NextHop -in $NextHop) -and (-not $InterfaceIndex -or $_.InterfaceIndex -in $InterfaceIndex)
        }, 'Split')
    if (-not $gone) { throw 'No matching MSFT_NetRoute objects found' }
    $Fake.Routes = @($kept)
}

Add-FakeProgram curl.exe {
    $url = Get-FakeOption $args '--url'
    if (-not $Web.ContainsKey($url)) { throw 'curl: (22) The requested URL returned error: 404' }
    $file = Get-FakeOption $args '--output'
    if ($file) { [IO.File]::WriteAllText((ConvertTo-FakePath $file), $Web[$url]) } else { $Web[$url].Split("`n") }
}

Add-FakeProgram icacls.exe {
    if (-not (Test-Path -LiteralPath $args[0])) { throw 'The system cannot find the file specified.' }
    if ($args[1] -ne '/inheritance:r' -or $args[2] -ne '/grant:r') { throw "Invalid parameter: $args" }
    $Fake.Private[$args[0]] = $args[3..$args.Count] -join ' '
    'Successfully processed 1 files; Failed processing 0 files'
}
