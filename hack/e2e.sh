#!/bin/sh
# The body of `make e2e`, which passes its settings as E2E_ variables. `check` only makes sure that they choose a cluster.
set -eu

provider=$E2E_PROVIDER
if [ -z "$provider" ] && [ -n "$E2E_KUBECONFIG" ]; then
	provider=existing
elif [ -z "$provider" ] && [ -n "${KUBECONFIG:-}${JOB_NAME:-}" ]; then
	cat >&2 <<'END'
KUBECONFIG or JOB_NAME is set in the environment, so it is not clear which cluster to test. Say which:

  make e2e PROVIDER=existing   # the cluster of your kubeconfig
  make e2e PROVIDER=lab        # the built-in lab, whose Windows nodes are stand-ins
END
	exit 2
fi
[ "$1" = run ] || exit 0

set -- --create-cluster "${provider:-lab}"
case $E2E_KUBECONFIG in
'' | *:*) ;; # A list of files is read from the environment, as kubectl does.
*) set -- "$@" --kubeconfig "$E2E_KUBECONFIG" ;;
esac
[ -z "$E2E_FOCUS" ] || set -- "$@" --focus "$E2E_FOCUS"
[ -z "$E2E_SKIP" ] || set -- "$@" --skip "$E2E_SKIP"
[ -z "$E2E_PROFILE" ] || set -- "$@" --profile "$E2E_PROFILE"
[ -z "$E2E_CONFIG" ] || set -- "$@" --config "$E2E_CONFIG"
[ -z "$E2E_ARTIFACTS" ] || set -- "$@" --report-dir "$E2E_ARTIFACTS"
[ -t 1 ] || set -- "$@" --ginkgo.no-color
# ARGS holds further flags, quoted as for a shell.
eval "exec bin/e2e.test \"\$@\" $E2E_ARGS"
