# shellcheck shell=bash disable=SC2034
# Sourced by the commands in this folder. Moves to the project's root, and offers to install
# what a command lacks. AC_VENV names a Python environment to use in place of .venv.

venv=${AC_VENV:+$(realpath -m "$AC_VENV")}
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
venv=${venv:-$PWD/.venv}

build_packages=(gcc libc6-dev scons libstb-dev opencl-c-headers)
opencl_packages=(pocl-opencl-icd ocl-icd-libopencl1 oclgrind)
test_python=(pytest numpy onnx onnxruntime opencv-python-headless huggingface_hub safetensors pillow
    ai-edge-litert)
cross_packages=()
[[ $(uname -m) == aarch64 ]] || cross_packages+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
[[ $(uname -m) == armv[78]l ]] || cross_packages+=(gcc-arm-linux-gnueabihf libc6-dev-armhf-cross)
# The newest distributions no longer have these.
oldest_compilers=(gcc-11 clang-14)
[[ $(uname -m) == aarch64 ]] || oldest_compilers+=(gcc-11-aarch64-linux-gnu)

# install_packages NAME...: the Debian or Ubuntu packages among these that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    # One broken source fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get -qq update || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# install_python [OPTION...] NAME...: these packages, at the versions in constraints.txt, into $venv.
install_python() {
    local stamp
    stamp=$venv/installed/$(cksum <<<"$*" | tr ' ' -)
    cmp -s scripts/constraints.txt "$stamp" && return
    if [[ ! -x $venv/bin/pip ]]; then
        install_packages python3-venv ca-certificates && python3 -m venv "$venv" || return
    fi
    echo "Installing $* into $venv" >&2
    "$venv/bin/pip" install --quiet --disable-pip-version-check --retries 1 \
        --constraint scripts/constraints.txt "$@" || return
    install -D -m 644 scripts/constraints.txt "$stamp"
}

# Debian 12's qemu has no SME2, and conda-forge's has. Its package would bring a whole toolchain.
install_sme2_qemu() {
    [[ -x build/qemu/bin/qemu-execve-aarch64 ]] && return
    micromamba create -q -y -p "$PWD/build/qemu" -c conda-forge --no-deps \
        qemu-execve-aarch64=10.2.2 libcapstone=5.0.7 libglib pcre2 libiconv libzlib >/dev/null
}

# with_pytorch SCRIPT [ARGUMENT...]: PyTorch is seldom needed, so it goes again when the shell ends.
with_pytorch() {
    [[ -v torch ]] || install_pytorch
    "$torch/bin/python" "$@"
}

# conda-forge's build is far smaller than pip's, which comes with CUDA.
install_pytorch() {
    torch=$PWD/build/torch
    rm -rf "$torch"
    trap 'rm -rf "$torch"' EXIT
    if command -v micromamba >/dev/null; then
        micromamba create -q -y -p "$torch" -c conda-forge \
            python=3.11 pip pytorch-cpu=2.13.0 torchvision=0.28.0
    else
        python3 -m venv "$torch"
    fi
    "$torch/bin/python" -m pip install --quiet --disable-pip-version-check \
        torch==2.13.0 torchvision==0.28.0 onnxscript==0.7.2 onnx-ir==1.2.0 timm==1.0.32 \
        transformers==5.27.1 tokenizers==0.23.3 onnx==1.21.0 onnxruntime==1.32.0
}
