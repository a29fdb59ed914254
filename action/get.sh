#!/usr/bin/env bash
# usage: get.sh FOLDER [RELEASE]
# Puts pawl into FOLDER: from the archive at the address RELEASE if there is one, and else built from this source.
set -euo pipefail
bin=$1 release=${2-}
cd "$(dirname "$0")/.."
mkdir -p "$bin"

unpack() {
  local archive sum
  archive=pawl_$(uname -s | tr '[:upper:]' '[:lower:]')_$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/').tar.gz
  curl -fsL --max-time 300 -o "$bin/$archive" "$release/$archive" || return
  sum=$(curl -fsL --max-time 60 "$release/checksums.txt" | grep -F "  $archive") || return
  (cd "$bin" && echo "$sum" | "$(command -v sha256sum || echo shasum)" -c - >/dev/null) && tar -C "$bin" -xzf "$bin/$archive" pawl
}

if [ -z "$release" ] || ! unpack; then
  echo "There is no release archive of this version of pawl, so it is built. That takes a few minutes, once." >&2
  # The project's own Go may be older than pawl's.
  GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' go build -buildvcs=false -o "$bin/pawl" ./cmd/pawl
fi
rm -f "$bin"/*.tar.gz
