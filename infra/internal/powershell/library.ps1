# Functions that every script may call.

# Runs a program and returns the end of its output. Any exit code but those in $Success is an error.
function Invoke-Program([string]$Program, [string[]]$Arguments, [int[]]$Success = @(0)) {
    # Git Bash and its like put their own whoami, tar and curl first on the PATH.
    $ofWindows = "$env:SystemRoot\System32\$Program"
    $path = if ($Program -notmatch '[\\/]' -and (Test-Path -LiteralPath $ofWindows)) { Convert-Path -LiteralPath $ofWindows } else { $Program }
    # Under 'Stop', Windows PowerShell turns the first line on standard error into an exception.
    $ErrorActionPreference = 'Continue'
    $global:LASTEXITCODE = -1
    $output = @(& $path @Arguments 2>&1 | Select-Object -Last 200 | ForEach-Object { "$_" })
    if ($Success -notcontains $global:LASTEXITCODE) {
        throw "$($output -join "`n")`n$Program $($Arguments -join ' ') exited with code $global:LASTEXITCODE".Trim()
    }
    $output
}

function New-Folder([string[]]$Path) {
    foreach ($folder in $Path) {
        if (-not (Test-Path -LiteralPath $folder)) { $null = New-Item -ItemType Directory -Path $folder }
    }
}

# Makes a folder that only SYSTEM, Administrators and the given security identifiers can read.
function New-PrivateFolder([string]$Path, [string[]]$AlsoFor = @()) {
    New-Folder $Path
    $grants = @(@('S-1-5-18', 'S-1-5-32-544') + $AlsoFor | ForEach-Object { "*${_}:(OI)(CI)F" })
    $null = Invoke-Program icacls.exe (@($Path, '/inheritance:r', '/grant:r') + $grants)
}

function Remove-Path([string]$Path) {
    if (Test-Path -LiteralPath $Path) { Remove-Item -LiteralPath $Path -Recurse -Force }
}

# Returns a file's text, or '' if there is no such file.
function Get-FileText([string]$Path) {
    if (-not (Test-Path -LiteralPath $Path)) { return '' }
    "$(Get-Content -LiteralPath $Path -Raw)"
}

# Writes beside the file first, so that a crash never leaves half of it.
function Set-FileText([string]$Path, [string]$Text, [string]$Encoding = 'Ascii') {
    New-Folder (Split-Path -Parent $Path)
    Set-Content -LiteralPath "$Path.new" -Value $Text -Encoding $Encoding -NoNewline
    Move-Item -LiteralPath "$Path.new" -Destination $Path -Force
}

function Get-Sha256([string]$Path) {
    if (-not (Test-Path -LiteralPath $Path)) { return '' }
    # Get-FileHash is missing where Windows PowerShell has inherited the module path of PowerShell 7.
    $file = [IO.File]::Open((Convert-Path -LiteralPath $Path), 'Open', 'Read', 'ReadWrite')
    try { [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash($file)).Replace('-', '').ToLowerInvariant() } finally { $file.Dispose() }
}

function Invoke-Curl([string[]]$Arguments) {
    $patience = '--retry', '5', '--connect-timeout', '30', '--speed-limit', '1024', '--speed-time', '120'
    Invoke-Program curl.exe (@('--fail', '--location', '--silent', '--show-error') + $patience + $Arguments)
}

# Reads the checksum of $Url from a file that holds either one bare checksum or the output of sha256sum.
function Get-PublishedSha256([string]$Url, [string]$ChecksumUrl) {
    $name = $Url.Split('/')[-1]
    foreach ($line in Invoke-Curl @('--url', $ChecksumUrl)) {
        if ($line -match ('^\s*([0-9a-f]{64})(\s+\*?' + [regex]::Escape($name) + ')?\s*$')) { return $Matches[1].ToLowerInvariant() }
    }
    throw "$ChecksumUrl holds no SHA-256 checksum for $name"
}

# Downloads a file. It appears at $Path only if it has the given checksum.
function Save-Download([string]$Url, [string]$Sha256, [string]$Path) {
    if ((Get-Sha256 $Path) -eq $Sha256) { return }
    $partial = "$Path.partial"
    try {
        $null = Invoke-Curl @('--output', $partial, '--url', $Url)
        $actual = Get-Sha256 $partial
        if ($actual -ne $Sha256) {
            throw "$Url has the SHA-256 checksum $actual, not $Sha256. Check the mirror, and any proxy on the way to it"
        }
        Move-Item -LiteralPath $partial -Destination $Path -Force
    } finally {
        Remove-Path $partial
    }
}
