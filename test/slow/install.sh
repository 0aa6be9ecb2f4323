#!/usr/bin/env bash
# usage: install.sh tarball FILE | git
# Installs halfbox in an empty folder, and detects by import, by require and from the command line.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
tarball=$(realpath "${2:-.}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
echo '{}' >package.json
export HALFBOX_CACHE=1 HALFBOX_CACHE_DIR=$scratch/cache

if [ "$1" = tarball ]; then
  CC=false CXX=false npm install --silent --ignore-scripts "$tarball"
  test ! -e node_modules/halfbox/build
else
  npm install --silent "git+file://$root"
  test -s node_modules/halfbox/build/Release/halfbox.node
fi

sample=node_modules/halfbox/sample
detect="new Detector('$sample/qr-codes.onnx', { precision: 'fp16' }).detect('$sample/parcels.jpg')
  .then(({ detections }) => console.log(detections.length))"
test "$(node -e "const { Detector } = require('halfbox'); $detect")" = 3
test "$(node --input-type=module -e "import { Detector } from 'halfbox'; $detect")" = 3
test "$(npx --no halfbox detect $sample/qr-codes.onnx $sample/parcels.jpg | grep -c 'QR code')" = 3
test -n "$(ls cache)"
if [ "$1" = tarball ]; then
  # The declarations must not need @types/node.
  echo "export * from 'halfbox';" >types.ts
  echo '{ "compilerOptions": { "module": "nodenext", "strict": true, "types": [] }, "files": ["types.ts"] }' >tsconfig.json
  "$root/node_modules/.bin/tsc" --noEmit
  npm install --silent --ignore-scripts @vercel/nft
  node "$root/test/slow/traced.js" .
fi
echo "From the $1, it detects by import, by require and from the command line."
