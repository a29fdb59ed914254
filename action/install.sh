#!/usr/bin/env bash
# "key" names this version of the source for the cache; "install" gets it, and sets the sandbox up.
# A pawl that is already on PATH is used as it is.
set -euo pipefail
cd "$(dirname "$0")/.."
bin=$RUNNER_TEMP/pawl-bin

if [ "$1" = key ]; then
  if ! command -v pawl >/dev/null; then
    key=$(find go.mod go.sum pawl.go cmd internal provider -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
    echo "key=$key" >>"$GITHUB_OUTPUT"
  fi
  exit
fi

if ! command -v pawl >/dev/null; then
  [ -x "$bin/pawl" ] || action/get.sh "$bin" "${PAWL_RELEASE-}"
  echo "$bin" >>"$GITHUB_PATH"
fi

# A hosted runner is thrown away after the job. Anyone else's machine is theirs to set up.
if [ "${RUNNER_ENVIRONMENT-}" = github-hosted ] && [ "$RUNNER_OS" = Linux ]; then
  if ! command -v bwrap >/dev/null; then
    sudo apt-get update -qq
    sudo apt-get install -y -qq bubblewrap
  fi
  # Ubuntu 24.04 denies user namespaces to a program that has no AppArmor profile, whoever installed it.
  if ! bwrap --unshare-all --ro-bind / / true 2>/dev/null; then
    sudo sysctl -q -e -w kernel.apparmor_restrict_unprivileged_userns=0
  fi
fi
