#!/usr/bin/env bash
# Builds an archive of gnrun for Linux, macOS and Windows on amd64 and arm64, and their checksums.
# Needs Go, tar, zip and shasum.
#
#   scripts/release.sh VERSION [FOLDER]     FOLDER is dist unless given
set -euo pipefail

version=${1:-}
if [[ ! $version =~ ^[0-9A-Za-z][0-9A-Za-z.+-]*$ ]]; then
  echo "usage: scripts/release.sh VERSION [FOLDER], with a version such as v0.1.0" >&2
  exit 2
fi
repo=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${2:-$repo/dist}"
dist=$(cd "${2:-$repo/dist}" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$stage"

archives=()
for os in linux darwin windows; do
  for arch in amd64 arm64; do
    name=gnrun-$version-$os-$arch
    mkdir "$name"
    CGO_ENABLED=0 GOOS=$os GOARCH=$arch go -C "$repo" build -trimpath \
      -ldflags "-s -w -X main.version=$version" -o "$stage/$name/" ./cmd/gnrun
    cp -R "$repo/README.md" "$repo/CHANGELOG.md" "$repo/docs" "$name"
    if [[ $os == windows ]]; then
      zip -qr "$name.zip" "$name"
      archives+=("$name.zip")
    else
      tar -czf "$name.tar.gz" "$name"
      archives+=("$name.tar.gz")
    fi
  done
done
shasum -a 256 "${archives[@]}" >SHA256SUMS
mv "${archives[@]}" SHA256SUMS "$dist"
cat "$dist/SHA256SUMS"
