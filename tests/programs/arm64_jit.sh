#!/usr/bin/env bash
# Usage: arm64_jit.sh ASSEMBLY [ARGUMENT...]
# Runs a program on the Arm64 JIT under the emulator, to record what it should print there.
set -euo pipefail

packs=${NUGET_PACKAGES:-$HOME/.nuget/packages}/microsoft.netcore.app.runtime.linux-arm64
version=$(ls "$packs" | grep '^10\.' | sort -V | tail -1)
root=${XDG_CACHE_HOME:-$HOME/.cache}/ilc-arm64-jit/$version
framework=$root/shared/Microsoft.NETCore.App/$version

# The runtime pack has everything of an installation but the command `dotnet`.
if [ ! -x "$root/dotnet" ]; then
    mkdir -p "$framework"
    cp "$packs/$version"/runtimes/linux-arm64/{native,lib/net10.0}/* "$framework"
    clang-22 --target=aarch64-linux-gnu -fuse-ld=lld -L "$framework" -lhostfxr -Wl,-rpath,"$framework" \
        -Wl,--allow-shlib-undefined -o "$root/dotnet" -x c - <<<'
        int hostfxr_main(int count, char **arguments);
        int main(int count, char **arguments) { return hostfxr_main(count, arguments); }'
fi

DOTNET_EnableWriteXorExecute=0 exec qemu-aarch64 -L "${QEMU_LD_PREFIX:-$HOME/.cache/ilc-debian/arm64}" "$root/dotnet" "$@"
