# Lets the cluster's own addresses in.
param(
    [Parameter(Mandatory)][string[]]$Sources,
    # Antrea needs the firewall off.
    [bool]$TurnOff
)

# Probes from outside come from the machine that logs in. sshd gives its address first.
$caller = "$env:SSH_CLIENT".Split(' ')[0]
if ($caller -match '^[\d.]+$' -and $Sources -notcontains $caller) { $Sources += $caller }

if (Get-NetFirewallRule -Name $FirewallRule -ErrorAction SilentlyContinue) {
    Set-NetFirewallRule -Name $FirewallRule -RemoteAddress $Sources
} else {
    $null = New-NetFirewallRule -Name $FirewallRule -DisplayName 'hybrid-e2e cluster' -Direction Inbound -Action Allow -RemoteAddress $Sources
}

if ($TurnOff) {
    $enabled = @(Get-NetFirewallProfile | Where-Object { "$($_.Enabled)" -eq 'True' } | ForEach-Object { $_.Name })
    if ($enabled) {
        if (-not (Get-Note firewall-profiles)) { Set-Note firewall-profiles ($enabled -join ' ') }
        Set-NetFirewallProfile -Name $enabled -Enabled False
    }
}
