#!/usr/bin/env bash
# usage: fake-gpu.sh PROVIDER_FOLDER EMULATED_LIBRARY
# Runs provider.test.js on ONNX Runtime's real CUDA provider with no GPU: NVIDIA's libraries are
# fakes, and halfbox's kernels are emulated. That tries the placing of nodes and inputs, the copies,
# the arena and the stream. Real models need the provider's own kernels, so they are only
# loaded.
set -euo pipefail
provider=$(realpath "$1")
library=$(realpath "$2")
cd "$(dirname "$0")/../.."
HALFBOX_CORPUS=$(realpath "${HALFBOX_CORPUS:-../shared/corpus}")
export HALFBOX_CORPUS
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

nm -D --undefined-only "$provider/libonnxruntime_providers_cuda.so" |
  sed -nE 's/^ +U ((__)?cu[a-zA-Z0-9_]+).*/__attribute__((weak)) int \1() { return 0; }/p' >"$scratch/rest.c"
for name in libcuda.so.1 libcudart.so.13 libcublas.so.13 libcublasLt.so.13 libcurand.so.10; do
  cc -shared -fPIC -Wl,-soname,$name,--default-symver -o "$scratch/$name" \
    test/cuda/fake/*.c "$scratch/rest.c"
done

# A copy of the package, since the provider has to lie beside the runtime.
mkdir -p "$scratch/build/Release" "$scratch/node_modules"
cp -r bin dist sample test package.json "$scratch"
cp build/Release/halfbox.node "$scratch/build/Release"
ln -s "$PWD"/node_modules/* "$scratch/node_modules"
rm "$scratch/node_modules/onnxruntime-node"
cp -r node_modules/onnxruntime-node "$scratch/node_modules"
ln -s "$provider"/libonnxruntime_providers_{cuda,shared}.so \
  "$scratch/node_modules/onnxruntime-node/bin/napi-v6/linux/x64"

cd "$scratch"
LD_LIBRARY_PATH=$scratch FAKE_GPU_MEMORY=$scratch/memory FAKE_DRIVER='13000 0 1 90' HALFBOX_CUDA_LIBRARY=$library HALFBOX_EMULATE_EAGERLY=1 \
  node node_modules/mocha/bin/mocha.js --forbid-pending test/cuda/provider.test.js
