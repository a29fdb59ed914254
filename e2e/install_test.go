//go:build full

package e2e

import (
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

// offline keeps go to the modules that the tests were built from.
const offline = `
export GOPROXY=file://$GOMODCACHE/cache/download GOSUMDB=off
source=$PWD
`

// fixesTheExample runs $installed with pawl's source gone.
const fixesTheExample = `
cp -r "$source/examples/pantry" ~/pantry
cd ~/pantry
rm -rf "$source"
git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm start
"$installed" fix --json | jq -e '.counts.fixed > 0'
"$installed" report RUN --format html | grep -c 'Backlog by rule'
`

func TestInstalledFromAnArchive(t *testing.T) {
	testkit.Need(t, "goreleaser", "jq")
	// Only this machine's archive is built, and with the usual flags, so that the build cache serves.
	runInFreshClone(t, runnable(t, offline+`
git remote add origin https://github.com/pawl/pawl
git tag v0.1.0
goreleaser check
target=$(go env GOOS)_$(go env GOARCH)
sed -e "s/targets: .*/targets: [$target]/" -e '/CGO_ENABLED/d' -e '/-trimpath/d' .goreleaser.yaml > ~/release.yaml
goreleaser release --config ~/release.yaml --skip publish
mkdir ~/unpacked && tar -C ~/unpacked -xzf "dist/pawl_$target.tar.gz"
installed=~/unpacked/pawl
"$installed" --version | grep -F 0.1.0
ls ~/unpacked/{LICENSE,pawl.schema.json,completions/pawl.{bash,zsh,fish}}
`+fixesTheExample))
}

func TestInstalledFromAGitURL(t *testing.T) {
	testkit.Need(t, "jq")
	runInFreshClone(t, runnable(t, offline+`
git config --global "url.file://$source.insteadOf" https://github.com/pawl/pawl
cd ~
GOPRIVATE=github.com/pawl GOBIN=~/bin go install github.com/pawl/pawl/cmd/pawl@main
installed=~/bin/pawl
`+fixesTheExample))
}

func TestInstalledByTheAction(t *testing.T) {
	testkit.Need(t, "jq")
	runInFreshClone(t, runnable(t, offline+`
export RUNNER_TEMP=~ GITHUB_OUTPUT=~/output GITHUB_PATH=~/path
without_pawl=$(IFS=:; for dir in $PATH; do [ -e "$dir/pawl" ] || printf '%s:' "$dir"; done)
PATH=$without_pawl action/install.sh key
grep -E '^key=[0-9a-f]{40}$' ~/output
PATH=$without_pawl action/install.sh install
installed=$(cat ~/path)/pawl
`+fixesTheExample))
}

func TestAReleaseIsTakenFromItsArchive(t *testing.T) {
	testkit.Need(t, "curl")
	runInFreshClone(t, runnable(t, `
release=~/origin/releases/download/v0.2.0 archive=pawl_$(go env GOOS)_$(go env GOARCH).tar.gz
git clone -q . ~/origin && git -C ~/origin tag v0.2.0 && mkdir -p "$release" ~/stub
printf '#!/bin/sh\necho released "$@"\n' > ~/pawl && chmod +x ~/pawl && tar -C ~ -czf "$release/$archive" pawl
(cd "$release" && sha256sum "$archive" > checksums.txt)
git clone -q --no-tags "file://$HOME/origin" ~/hooks
~/hooks/action/pre-commit.sh check | grep -x 'released check'
printf '#!/bin/sh\necho go "$1"\n' > ~/stub/go && chmod +x ~/stub/go
echo damaged >> "$release/$archive"
PATH=~/stub:$PATH action/get.sh ~/bin "file://$release" | grep -x 'go build'
test ! -e ~/bin/pawl
`))
}

func TestInstalledByPreCommit(t *testing.T) {
	testkit.Need(t, "pre-commit")
	runInFreshClone(t, runnable(t, offline+`
hooks="repos: [{repo: '$source', rev: '$(git rev-parse HEAD)', hooks: [{id: pawl-check}, {id: pawl-prove}]}]"
git init -q ~/app && cd ~/app
git config user.name test && git config user.email test@example.com
echo "$hooks" > .pre-commit-config.yaml
echo 'rules: [{id: no-todo, files: "*.txt", forbid: TODO}]' > pawl.yaml
git add -A && git commit -qm start
pre-commit install
echo TODO > 'my notes.txt' && git add -A
git commit -m notes > ~/said 2>&1 # exits 1
cat ~/said && test "$(grep -c '^pawl .*Failed' ~/said)" = 2
echo done > 'my notes.txt' && git add -A
git commit -m notes
`))
}
