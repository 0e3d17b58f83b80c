# Returns the last lines of the kubelet's and containerd's logs. Azure's Run Command returns only 4 KiB, in base64.
param()

$logs = @{}
foreach ($program in 'kubelet', 'containerd') {
    $path = "C:\var\log\$program\$program.log"
    if (-not (Test-Path -LiteralPath $path)) { continue }
    $lines = @(Get-Content -LiteralPath $path -Tail 8 | ForEach-Object { "$_" -replace '[^ -~]', '?' -replace '^(.{150}).{5,}(.{350})$', '$1 ... $2' })
    while ((ConvertTo-Json -InputObject $lines -Compress).Length -gt 1400) { $lines = @($lines | Select-Object -Skip 1) }
    $logs[$program] = $lines
}
$logs
