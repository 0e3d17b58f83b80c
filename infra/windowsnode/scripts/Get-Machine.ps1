# Describes the machine, and changes nothing.
param()

$system = Get-CimInstance -ClassName Win32_OperatingSystem
$addresses = @(Get-NetIPAddress -AddressFamily IPv4)
$primary = Get-NetRoute -AddressFamily IPv4 | Where-Object { $_.DestinationPrefix -eq '0.0.0.0/0' } |
    Sort-Object { $_.RouteMetric + $_.InterfaceMetric } | Select-Object -First 1
$revision = Get-RegistryNumber 'HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion' UBR
@{
    caption        = [string]$system.Caption
    build          = [int]$system.BuildNumber
    revision       = if ($revision -eq 'none') { 0 } else { [int]$revision }
    server         = $system.ProductType -ne 1
    bootTime       = Get-BootTime
    addresses      = @($addresses | ForEach-Object { [string]$_.IPAddress })
    # Those of the adapter that has the default route.
    primary        = @($addresses | Where-Object { $primary -and $_.InterfaceIndex -eq $primary.InterfaceIndex } | ForEach-Object { [string]$_.IPAddress })
    foreignKubelet = ((Test-Service kubelet) -or (Test-Path -LiteralPath $KubeletConf)) -and -not (Get-Note ours)
}
