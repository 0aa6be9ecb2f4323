# Shared by .ci/run and .ci/full, which expect Debian, Node and micromamba.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export ORT_DISABLE_TELEMETRY=1 ONNXRUNTIME_NODE_INSTALL=skip JOBS=max
# Checks neither read nor fill the user's cache of prepared models.
export HALFBOX_CACHE=0
# The running Node's own headers, so that node-gyp downloads nothing.
npm_config_nodedir=$(node -p "path.dirname(path.dirname(fs.realpathSync(process.execPath)))")
export npm_config_nodedir
tools=${XDG_CACHE_HOME:-$HOME/.cache}/halfbox-ci
export PATH=$PATH:$tools/mediamtx/bin

step() { printf '\n== %s (at %d s)\n' "$*" "$SECONDS"; }

install_debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# install_conda NAME ARGUMENTS...: puts packages from conda-forge in $tools/NAME.
install_conda() {
  local prefix=$tools/$1
  shift
  [ -e "$prefix/.complete" ] && return
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "$@"
  touch "$prefix/.complete"
}

# Gives WebGPU a software adapter. Debian's own Mesa is too old for it.
install_lavapipe() {
  install_debian libvulkan1
  install_conda lavapipe mesa-lavapipe
  export VK_ICD_FILENAMES=$tools/lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json
}

# install_python NAME PACKAGES...: puts packages from PyPI in the environment $tools/NAME.
install_python() {
  local prefix=$tools/$1
  shift
  [ -e "$prefix/.complete" ] && return
  python3 -m venv --clear "$prefix"
  "$prefix/bin/pip" install -qq "$@"
  touch "$prefix/.complete"
}

# build_native NAME ARGUMENTS...: builds CMakeLists.txt in cmake-build/NAME.
build_native() {
  local name=$1
  shift
  npx cmake-js build --silent --out "cmake-build/$name" --parallel "$(nproc)" "$@"
}
