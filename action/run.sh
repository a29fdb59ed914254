#!/usr/bin/env bash
# Runs the action's command in the current folder.
set -euo pipefail
token=${INPUT_TOKEN-}
unset INPUT_TOKEN

args=(--no-input)
while read -r arg; do
  arg=${arg%$'\r'}
  [ -z "$arg" ] || args+=("$arg")
done <<<"${INPUT_ARGS-}"

case "$INPUT_COMMAND" in
check)
  pawl check --format github "${args[@]}"
  ;;
prove)
  if [ -z "${BASE_COMMIT-}" ] && [[ " ${args[*]}" != *" --base"* ]]; then
    echo "pawl: prove needs a base; run it on pull_request, or give --base in args" >&2
    exit 2
  fi
  # A pull request is checked out as merged into the newest base, which the event's own may lag behind.
  mapfile -t parents < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
  if [ -n "${BASE_COMMIT-}" ] && [ "${#parents[@]}" = 2 ] && [ "${parents[1]}" = "${HEAD_COMMIT:-${parents[1]}}" ]; then
    BASE_COMMIT=${parents[0]}
  fi
  if [ -n "${BASE_COMMIT-}" ] && ! git cat-file -e "$BASE_COMMIT" 2>/dev/null; then
    git fetch -q --depth 1 origin "$BASE_COMMIT"
  fi
  pawl prove --base "${BASE_COMMIT:-HEAD}" "${args[@]}"
  ;;
fix)
  # Telling pawl's commits from a person's takes the history.
  [ "$(git rev-parse --is-shallow-repository)" = false ] || git fetch -q --unshallow
  code=0
  result=$(GH_TOKEN=$token pawl fix --pr --json "${args[@]}") || code=$?
  run=$(jq -r '.run // empty' <<<"$result")
  if [ -n "$run" ]; then
    jq -r '"run=\(.run)", "fixed=\(.counts.fixed)", "pull-request=\(.pull_request.url // "")"' <<<"$result" >>"$GITHUB_OUTPUT"
    pawl status "$run"
    # A step's summary may hold one mebibyte.
    pawl report "$run" --max-bytes 1000000 >>"$GITHUB_STEP_SUMMARY"
  fi
  exit "$code"
  ;;
*)
  echo "pawl: the action's command must be check, prove or fix" >&2
  exit 2
  ;;
esac
