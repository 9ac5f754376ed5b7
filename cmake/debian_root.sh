#!/usr/bin/env bash
# Unpacks Debian's packages for another processor, and all that they depend on, into a folder that then serves as the
# compiler's sysroot and as the emulator's root. This needs no privileges, and leaves the machine's own packages alone.
# Usage: debian_root.sh FOLDER ARCHITECTURE PACKAGE...
set -euo pipefail
root=$1 architecture=$2
shift 2
state=$root/var/apt
mkdir -p "$state"/{lists/partial,archives/partial,unpacked}
exec 9>"$state/lock" # several builds share the folder
flock 9

missing=()
for package; do
    [ -e "$state/unpacked/$package" ] || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

echo "Fetching ${missing[*]} for $architecture into $root"
apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o "Dir::State=$state"
    -o Dir::State::status=/dev/null -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1)
"${apt[@]}" update || echo "Going on with the package lists as they are" >&2
"${apt[@]}" install --download-only --no-install-recommends "${missing[@]}"
for file in "$state"/archives/*.deb; do
    name=${file##*/}
    [ -e "$state/unpacked/${name%%_*}" ] || dpkg-deb --extract "$file" "$root"
    touch "$state/unpacked/${name%%_*}"
    rm "$file"
done
# An absolute link would lead to this machine's own files.
find "$root" -type l -lname '/*' -print0 | while read -r -d '' link; do
    ln -sfn "$(realpath -ms --relative-to="${link%/*}" "$root$(readlink "$link")")" "$link"
done
