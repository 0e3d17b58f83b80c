#!/bin/sh
# Runs the TCP and HTTP tests of the agent's Windows build under Wine, which cannot open a Go program's UDP sockets.
# Then delivers the agent through a Windows shell: that of WINDOWS_SHELL, such as the agnhost image's busybox.exe, or test/wine/shell.
set -eu
cd "$(dirname "$0")/.."

for tool in wine wineserver x86_64-w64-mingw32-ld; do
	if ! command -v "$tool" >/dev/null; then
		echo "$tool is missing. On Debian or Ubuntu: apt-get install --no-install-recommends wine wine64 binutils-mingw-w64-x86-64" >&2
		exit 1
	fi
done

work=$(mktemp -d)
# The prefix is kept, as making one is slow. Without the overrides Wine would offer to download Mono and Gecko.
export WINEPREFIX="${XDG_CACHE_HOME:-$HOME/.cache}/hybrid-e2e/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
unset DISPLAY WAYLAND_DISPLAY
trap 'wineserver --kill 2>/dev/null || true; rm -rf "$work"' EXIT

# Go's runtime needs ProcessPrng, which Wine 8 lacks. An older function of Windows does the same job.
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -f "$library" ]; then
	mkdir -p "$WINEPREFIX"
	wine wineboot --init
fi
if [ ! -f "$library" ]; then
	printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/forward.def"
	x86_64-w64-mingw32-ld --dll --entry 0 -o "$library" "$work/forward.def"
fi

GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go test -c -o "$work/agent.test.exe" ./internal/agent
status=0
wine "$work/agent.test.exe" -test.v -test.timeout 3m -test.run '^Test(TCP|HTTP)' >"$work/log" 2>&1 </dev/null || status=$?
cat "$work/log"
[ "$status" -eq 0 ] || exit "$status"
# Wine exits 0 for some programs that it could not start, and so does a test binary that matched no test.
grep -q '^--- PASS: TestTCP' "$work/log"
grep -q '^--- PASS: TestHTTP' "$work/log"

shell=$WINEPREFIX/drive_c/bin/sh.exe
mkdir -p "${shell%/*}"
rm -f "$shell"
if [ -n "${WINDOWS_SHELL:-}" ]; then
	cp "$WINDOWS_SHELL" "$shell"
else
	GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go build -o "$shell" ./test/wine/shell
fi
# The first program starts Wine's services, which would hold on to its output.
wineserver --persistent 2>/dev/null || true
wine cmd /c exit >/dev/null 2>&1 </dev/null
echo "The Windows shell is ${WINDOWS_SHELL:-test/wine/shell}."
go test -count=1 -timeout 5m -v -tags wine ./test/wine
