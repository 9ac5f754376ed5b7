# The tar archive, whose folder the NuGet package holds too. The test packages/make fills $BUILD/packages.

# A root folder with the archive, the class libraries and a shell, and no other library than the shell's.
make_root() {
    mkdir -p root/{bin,tmp,proc,packages,"my tools:1"}
    tar --extract --file "$BUILD"/packages/ilc-*.tar.gz --strip-components=1 --directory "root/my tools:1"
    cp /bin/sh root/bin
    cp --parents $(ldd /bin/sh | grep -o '/[^ ]*') root
    cp "$FIXTURES/answer.dll" root
}

in_root() {
    unshare --map-root-user --mount --pid --fork --mount-proc=root/proc \
        sh -ec 'mount --bind "$NUGET_PACKAGES" root/packages; NUGET_PACKAGES=/packages ILC_CACHE_DIR=/tmp TMPDIR= exec chroot root "$@"' - "$@"
}

test_archive_needs_nothing_of_the_machine() {
    PATH=$PATH:/usr/sbin
    unshare --map-root-user --mount --pid --fork --mount-proc true || skip "namespaces are not allowed here"
    make_root
    local options
    for options in "linux-x64" "linux-arm64" "linux-x64 --static" "linux-arm64 --static"; do
        set -- $options
        exits 0 in_root "/my tools:1/bin/ilc" answer.dll -O0 --target "$@"
        if [ "$1" = linux-x64 ]; then
            exits 42 root/answer
        else
            exits 42 qemu-aarch64 -L /usr/aarch64-linux-gnu root/answer
        fi
    done
}

# Its LLVM is linked anew, and must have every pass and option.
test_archive_compiles_as_the_build_does() {
    tar --extract --file "$BUILD"/packages/ilc-*.tar.gz
    ln -s ilc-*/bin/ilc linked
    local target
    for target in linux-x64 linux-arm64; do
        ilc "$FIXTURES/wide_loop.dll" --target $target --strip --old-glibc -o built
        ./linked "$FIXTURES/wide_loop.dll" --target $target --strip --old-glibc --no-cache -o packed
        cmp built packed
    done
    has ilc-*/share/doc/ilc/third-party/README.txt '^libc6 +glibc=2\.'
    has ilc-*/share/doc/ilc/third-party/libllvm22.txt 'Apache'
}
