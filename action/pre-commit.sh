#!/usr/bin/env bash
# Runs the pawl of the commit that pre-commit has cloned, which it gets on first use.
set -euo pipefail
top=$(cd "$(dirname "$0")/.." && pwd)

if [ ! -x "$top/dist/pawl" ]; then
  (
    # In a hook, these name the user's repository.
    # shellcheck disable=SC2046
    unset $(git rev-parse --local-env-vars)
    cd "$top"
    origin=$(git remote get-url origin)
    tag=$(git ls-remote --tags origin | sed -n "s|^$(git rev-parse HEAD)[[:space:]]*refs/tags/\(v[^^]*\).*|\1|p" | tail -n 1) || true
    action/get.sh "$top/dist" "${tag:+${origin%.git}/releases/download/$tag}"
  )
fi
exec "$top/dist/pawl" "$@"
