#!/usr/bin/env bash
# Publishes with the NuGet package in a new, minimal Debian that has the .NET SDK and no compiler, linker or LLVM.
# It needs root, and is too slow for the suite. Usage: bare_system.bash BUILD SUITE
set -euo pipefail
build=$1 suite=$2
root=$build/bare-$suite
sdk=$(dirname "$(realpath "$(command -v dotnet)")")
restored=${NUGET_PACKAGES:-$HOME/.nuget/packages}
export PATH=$PATH:/usr/sbin

if [ ! -e "$root/complete" ]; then
    rm -rf "$root"
    debootstrap --variant=minbase "$suite" "$root" >/dev/null
    touch "$root/complete"
fi
rm -rf "$root"/{work,root/.nuget,root/.cache}
mkdir -p "$root"/{sdk,feed,restored,work}
cp "$build"/packages/Ilc.Compiler.*.nupkg "$root/feed"
cd "$root/work"

# The new system has no network. Its packages come from this machine's, to which this adds what the SDK wants for Arm64.
dotnet new console --name app --output . --no-restore >/dev/null
dotnet restore -r linux-arm64 --disable-build-servers --verbosity quiet
rm -r obj
cat >NuGet.config <<'END'
<configuration>
  <packageSources><clear/><add key="ilc" value="/feed"/><add key="restored" value="/restored"/></packageSources>
  <packageSourceMapping>
    <packageSource key="ilc"><package pattern="Ilc.*"/></packageSource>
    <packageSource key="restored"><package pattern="*"/></packageSource>
  </packageSourceMapping>
</configuration>
END
cat >steps <<'END'
set -ex
if command -v cc gcc clang ld ld.lld objcopy || ls /usr/lib/*/crti.o 2>/dev/null; then exit 1; fi
getconf GNU_LIBC_VERSION
cd /work
dotnet add package Ilc.Compiler
publish() { dotnet publish --disable-build-servers -p:InvariantGlobalization=true "$@"; }
publish -r linux-x64 -o x64
test "$(x64/app)" = 'Hello, World!'
publish -r linux-x64 -o static -p:StaticExecutable=true
test "$(static/app)" = 'Hello, World!'
publish -r linux-arm64 -o arm64
END

# The mounts end with the command.
unshare --mount --net --pid --fork --mount-proc="$root/proc" sh -ec '
    mount --bind -o ro "$2" "$1/sdk"
    mount --bind -o ro "$3" "$1/restored"
    exec chroot "$1" env -i HOME=/root PATH=/usr/bin:/bin:/sdk DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 \
        DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 NUGET_CERT_REVOCATION_MODE=offline bash /work/steps' - "$root" "$sdk" "$restored"
[ "$(qemu-aarch64 -L /usr/aarch64-linux-gnu arm64/app)" = 'Hello, World!' ]
echo "Debian $suite published for linux-x64 and linux-arm64, and the programs ran."
