# ilc as it is installed, and as `dotnet publish` runs it. The test packages/make fills $BUILD/packages.
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1
sources=$(dirname "${BASH_SOURCE[0]}")/fixtures

# Nothing in the installed command may lead back to the sources or the build.
stands_alone() {
    llvm-readelf-22 --dynamic "$1" >headers
    lacks headers "$BUILD"
    mkdir elsewhere
    (cd elsewhere && use answer && "$1" -O0 && exits 42 ./answer)
}

test_cmake_install() {
    cmake --install "$BUILD" --prefix "$PWD/first place" >/dev/null
    mv "first place" moved
    stands_alone "$PWD/moved/bin/ilc"
    has moved/share/doc/ilc/copyright 'MIT License'
    has moved/share/doc/ilc/NOTICES.txt '\.NET Foundation'
    has moved/share/doc/ilc/NOTICES.txt 'Brotli'
    has moved/share/doc/ilc/NOTICES.txt '^xxHash: Copyright'
    [ -f moved/lib/ilc/linux-x64/libilc_engine.a ] || fail "the engine is not installed"
    rm moved/lib/ilc/linux-x64/libilc_runtime.a
    ILC=moved/bin/ilc refuses 1 'moved/lib/ilc/linux-x64/libilc_runtime.a: missing' "$FIXTURES/answer.dll"
}

test_debian_package() {
    dpkg-deb --field "$BUILD"/packages/ilc_*.deb Depends | sed 's/, /\n/g' | cut -d' ' -f1 >depends
    has depends '^lld-22$'
    has depends '^libllvm22$'
    xargs dpkg-query --show <depends
    dpkg-deb --extract "$BUILD"/packages/ilc_*.deb root
    stands_alone "$PWD/root/usr/bin/ilc"
    [ -f root/usr/share/bash-completion/completions/ilc ]

    MANWIDTH=200 exits 0 man --warnings --local-file root/usr/share/man/man1/ilc.1.gz
    same "$(cat "$err")" ""
    local option
    for option in $({ ilc --help && ilc heap --help; } | grep -Eo -e '--[a-z-]+'); do has "$out" "$option"; done
}

# The package comes from a folder that NuGet.config names, so nothing is downloaded.
test_first_use_fetches_the_class_library() {
    mkdir feed empty
    ln -s "$PACK"/../../*.nupkg feed
    cp "$FIXTURES/answer.dll" .
    export NUGET_PACKAGES="$PWD/my packages"
    local sources='<configuration><packageSources><clear/><add key="a" value="%s"/></packageSources></configuration>'

    printf "$sources" empty >NuGet.config
    exits 1 ilc answer.dll -O0
    has "$err" '^ilc: error: .*cannot fetch the class library.*NU1101'

    printf "$sources" feed >NuGet.config
    exits 0 ilc answer.dll -O0
    has "$err" '^ilc: fetching the class library .* into .*/my packages; this happens once$'
    exits 42 ./answer
    exits 0 ilc answer.dll -O0
    same "$(cat "$err")" ""
    same "$(listing)" "NuGet.config answer answer.dll empty feed my packages"
}

# The completions of the last word, on one line.
completions() {
    local COMP_WORDS=("$ILC" "$@") COMP_CWORD=$# COMPREPLY
    (set +e && trap - ERR && _ilc "$ILC" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\n' "${COMPREPLY[@]}") |
        sort | paste -sd ' '
}

test_completion() {
    source "$sources/../../../packaging/ilc.bash"
    mkdir work
    touch 'web app.dll' web.txt
    same "$(completions w)" "web app.dll why why-not work"
    same "$(completions --dot)" "--dot --dot-focus --dot-scope"
    same "$(completions -O)" "-O0 -O2 -O3 -Os"
    same "$(completions --dot-scope '')" "all packages user"
    same "$(completions --cpu '')" "native"
    same "$(completions --framework w)" "work"
    same "$(completions -o web)" "web app.dll web.txt"
    same "$(completions -j '')" ""
    same "$(completions heap --wh)" "--why"
}

# project NAME TEXT: a project that refers to the package, with TEXT inside it.
project() {
    cat >"$1.csproj" <<END
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>
    <InvariantGlobalization>true</InvariantGlobalization>
    <NuGetAudit>false</NuGetAudit>
    <RestoreAdditionalProjectSources>$BUILD/packages</RestoreAdditionalProjectSources>
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include="Ilc.Compiler" Version="$(ilc --version | cut -d' ' -f2)" />
  </ItemGroup>
$2
</Project>
END
}

publish() {
    "$DOTNET" publish -r linux-x64 -o out --disable-build-servers --tl:off "$@"
}

test_publish_with_nativeaot_settings() {
    mkdir "my app" && cd "my app"
    cp "$sources/published.cs" .
    echo 'int triple(int number) { return 3 * number; }' | clang-22 -x c -fPIC -c - -o triple.o
    printf '\xef\xbb\xbf# a list; with a comment\r\n\r\nlibc!abs # and another\r\n' >imports.txt
    echo '<linker><assembly fullname="app"><type fullname="ByDescriptor"/></assembly></linker>' >descriptor.xml
    echo '<Directives><Application><Assembly Name="app"><Type Name="ByDirective" Dynamic="Required All"/></Assembly>
          </Application></Directives>' >rd.xml
    echo content >content.txt
    project app '<PropertyGroup>
        <OutputType>Exe</OutputType>
        <PublishAot>true</PublishAot>
        <IlcGenerateMapFile>true</IlcGenerateMapFile>
        <IlcGenerateMstatFile>true</IlcGenerateMstatFile>
        <OptimizationPreference>Size</OptimizationPreference>
        <IlcInstructionSet>sse4.2,popcnt,-avx512</IlcInstructionSet>
        <StaticExecutable>true</StaticExecutable>
        <UseSystemResourceKeys>true</UseSystemResourceKeys>
      </PropertyGroup>
      <ItemGroup>
        <RdXmlFile Include="rd.xml" />
        <TrimmerRootDescriptor Include="descriptor.xml" />
        <TrimmerRootAssembly Include="System.Web.HttpUtility" />
        <DirectPInvoke Include="triple" />
        <DirectPInvokeList Include="imports.txt" />
        <NativeLibrary Include="triple.o" />
        <LinkerArg Include="-Wl,--Map,link.map" />
        <IlcOption Include="--reflection annotated" />
        <None Update="content.txt" CopyToPublishDirectory="Always" />
      </ItemGroup>'
    exits 0 publish
    has "$out" 'Compiling app with ilc'
    has "$out" 'warning ILC2101: .*IlcGenerateMstatFile'
    same "$(cd out && listing)" "app app.dbg content.txt"
    exits 33 out/app ByDescriptor ByDirective 'System.Web.HttpUtility, System.Web.HttpUtility'
    same "$(xargs <"$out")" "True True True True"
    llvm-readelf-22 --program-headers --sections out/app >headers
    lacks headers 'INTERP|\.symtab'
    local native=obj/Release/net10.0/linux-x64/native
    has $native/app.map.xml 'app_Program__Main'
    has $native/app.ilc.rsp '^-Os$'
    has $native/app.ilc.rsp '^--cpu x86-64-v2$'
    has link.map 'triple'

    exits 0 publish --no-restore
    lacks "$out" 'Compiling app with ilc'

    echo '<linker' >descriptor.xml
    exits 1 publish --no-build -p:NoWarn=ILC2101
    lacks "$out" ILC2101
    has "$out" 'ilc : error ILC1001: .*descriptor.xml'
}

test_publish_with_training() {
    mkdir "my app" && cd "my app"
    cp "$sources/tiers.cs" .
    project tiers '<PropertyGroup><OutputType>Exe</OutputType><IlcGenerateMapFile>true</IlcGenerateMapFile></PropertyGroup>'
    local map=obj/Release/net10.0/linux-x64/native/tiers.map.xml
    exits 0 publish -p:IlcTrain=x
    lacks "$out" warning
    has "$out" "^ *$(out/tiers x)$"
    same "$(cd out && listing)" "tiers tiers.dbg"
    has $map 'Name="tiers_Program__Once" .*Tier="1"'
    has $map 'Name="tiers_Program__Often" .*Tier="2"'

    exits 0 publish --no-build -p:IlcTrain=x
    lacks "$out" 'with ilc'

    IlcTrain='"$ILC_PROGRAM" >ran; exit 3' exits 1 publish --no-build
    has "$out" 'error ILC1102: The training run ended with exit code 3'
    same "$(cat ran)" "$(out/tiers)"
    IlcTrain='test -x "$ILC_PROGRAM"' exits 1 publish --no-build
    has "$out" 'error ILC1102: The training run wrote no profile'
}

test_publish_a_container() {
    echo 'return 42;' >app.cs
    project app '<PropertyGroup><OutputType>Exe</OutputType><Optimize>false</Optimize></PropertyGroup>'
    coproc registry { exec python3 "$sources/registry.py" 2>/dev/null; }
    trap 'kill $registry_PID; rm -rf "$scratch"' EXIT
    local port
    read -r port <&"${registry[0]}"
    TMPDIR=$scratch DOTNET_CONTAINER_INSECURE_REGISTRIES=127.0.0.1:$port exits 0 publish -t:PublishContainer \
        -p:ContainerBaseImage="127.0.0.1:$port/base:1" -p:ContainerArchiveOutputPath=image.tar
    mkdir image root
    tar -xf image.tar -C image
    cat image/blobs/sha256/* | grep -ao '"Entrypoint":[^]]*]' >entry
    same "$(cat entry)" '"Entrypoint":["/app/app"]'
    local blob
    for blob in image/blobs/sha256/*; do tar -xf "$blob" -C root 2>/dev/null || true; done
    exits 42 root/app/app

    # Choosing a base image asks no registry.
    local ask=("$DOTNET" msbuild -nologo -nodeReuse:false -t:ComputeContainerBaseImage -getProperty:ContainerBaseImage)
    has <("${ask[@]}" -p:RuntimeIdentifier=linux-x64) '/runtime-deps:10\.0-[a-z]+-chiseled$'
    has <("${ask[@]}" -p:ContainerRuntimeIdentifiers=linux-x64 -p:InvariantGlobalization=false) '/runtime-deps:.*-chiseled-extra$'
    has <("${ask[@]}" -p:RuntimeIdentifier=linux-x64 -p:PublishWithIlc=false) '/runtime:10\.0$'
}

test_publish_a_file() {
    cat >tool.cs <<END
#:package Ilc.Compiler@$(ilc --version | cut -d' ' -f2)
#:property RestoreAdditionalProjectSources=$BUILD/packages
#:property NuGetAudit=false
#:property Optimize=false
return 40 + args.Length;
END
    XDG_DATA_HOME=$scratch exits 0 "$DOTNET" publish tool.cs --disable-build-servers --tl:off
    has "$out" 'Compiling tool with ilc'
    same "$(cd artifacts/tool && listing)" "tool tool.dbg"
    exits 42 artifacts/tool/tool a b
}

test_publish_with_more_settings() {
    cat >app.cs <<'END'
using System.Runtime.InteropServices;
var thread = new System.Threading.Thread(() =>
{
    var attributes = new byte[256];
    pthread_getattr_np(pthread_self(), attributes);
    pthread_attr_getstacksize(attributes, out nint size);
    System.Console.WriteLine(size >> 20);
});
thread.Start();
[DllImport("libc")] static extern nint pthread_self();
[DllImport("libc")] static extern int pthread_getattr_np(nint thread, byte[] attributes);
[DllImport("libc")] static extern int pthread_attr_getstacksize(byte[] attributes, out nint size);
END
    echo '<linker><assembly fullname="Gone"/></linker>' >descriptor.xml
    project app '<PropertyGroup>
        <OutputType>Exe</OutputType>
        <Optimize>false</Optimize>
        <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
        <CopyOutputSymbolsToPublishDirectory>false</CopyOutputSymbolsToPublishDirectory>
        <IlcDefaultStackSize>0x1400000</IlcDefaultStackSize>
        <IlcMaxVectorTBitWidth>128</IlcMaxVectorTBitWidth>
        <CompressSymbols>true</CompressSymbols>
        <LinkerFlavor>lld</LinkerFlavor>
        <IlcDwarfVersion>5</IlcDwarfVersion>
        <IlcDumpIL>false</IlcDumpIL>
        <PositionIndependentExecutable>false</PositionIndependentExecutable>
        <WarningsNotAsErrors>CS0168; ILC2101</WarningsNotAsErrors>
      </PropertyGroup>
      <ItemGroup>
        <TrimmerRootDescriptor Include="descriptor.xml" />
        <IlcOption Include="--quick all" />
        <IlcArg Include="--one;--two" />
      </ItemGroup>
      <Target Name="Before" BeforeTargets="LinkNative"><ItemGroup><ExtraLinkerArg Include="--Map,link.map" /></ItemGroup></Target>
      <Target Name="After" AfterTargets="LinkNative"><Copy SourceFiles="$(NativeBinary)" DestinationFiles="linked" /></Target>'
    exits 1 publish
    has "$out" 'error ILC2004: .*Gone'
    same "$(sed -nE "s/.*warning ILC2101: .* setting (\w+)\. [A-Za-z].*/\1/p" "$out" | sort -u | xargs)" \
        "IlcArg IlcDwarfVersion PositionIndependentExecutable"
    exits 1 publish --no-build # the executable that the failed run left does not count

    exits 0 publish --no-build -p:IlcTreatWarningsAsErrors=false
    has "$out" 'warning ILC2004'
    same "$(cd out && listing)" app
    same "$(out/app)" 20
    cmp linked out/app
    has link.map app_Program
    has obj/Release/net10.0/linux-x64/native/app.ilc.rsp '^--cpu x86-64-v2$'
    llvm-readelf-22 --sections bin/Release/net10.0/linux-x64/native/app.dbg >sections
    has sections '\.debug_info .* C '
}

test_publish_for_arm64() {
    echo 'System.Console.WriteLine(System.Runtime.InteropServices.RuntimeInformation.ProcessArchitecture);' >app.cs
    project app '<PropertyGroup><OutputType>Exe</OutputType><PublishAot>true</PublishAot></PropertyGroup>'
    local publish=("$DOTNET" publish -r linux-arm64 -c Debug -o out --disable-build-servers --tl:off)
    exits 0 "${publish[@]}"
    same "$(cd out && listing)" "app app.dbg"
    same "$(qemu-aarch64 -L "$ARM64_ROOT" out/app)" Arm64

    exits 1 "${publish[@]}" --no-build -p:SysRoot="no root"
    has "$out" 'error ILC1004: no root: no such folder'
    exits 0 "${publish[@]}" --no-build -p:SysRoot="$ARM64_ROOT"
    same "$(qemu-aarch64 -L "$ARM64_ROOT" out/app)" Arm64
}

test_publish_a_library() {
    cp "$sources/exports.cs" .
    cp "$FIXTURES/library.dll" .
    project exports '<PropertyGroup><StripSymbols>false</StripSymbols><IlcDynamic>None</IlcDynamic></PropertyGroup>
      <ItemGroup><Reference Include="library.dll" /></ItemGroup>'
    exits 0 publish -c Debug
    has obj/Debug/net10.0/linux-x64/native/exports.ilc.rsp '^--dynamic none$'
    lacks bin/Debug/net10.0/linux-x64/exports.runtimeconfig.json IsDynamicCodeSupported
    same "$(cd out && listing)" "exports.h exports.so"
    has obj/Debug/net10.0/linux-x64/native/exports.ilc.rsp '^--reference ".*/library.dll"$'
    llvm-readelf-22 --sections out/exports.so >sections
    has sections '\.debug_info'
    same "$(python3 -c 'import ctypes; print(ctypes.CDLL("out/exports.so").add(40, 2))')" 42

    exits 1 publish -c Debug --no-build -p:NativeLib=Static
    has "$out" 'error ILC1101: NativeLib=Static'
}

test_publish_after_a_translation_changes() {
    mkdir app texts
    cp "$sources"/../applications/greetings/*.resx texts
    echo 'public class Anchor;' >texts/anchor.cs
    echo '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework>
          <NuGetAudit>false</NuGetAudit></PropertyGroup></Project>' >texts/texts.csproj
    cd app
    echo 'var texts = new System.Resources.ResourceManager("texts.Texts", typeof(Anchor).Assembly);
          System.Console.WriteLine(texts.GetString("Greeting", new System.Globalization.CultureInfo("fr")));' >app.cs
    project app '<PropertyGroup><OutputType>Exe</OutputType><InvariantGlobalization>false</InvariantGlobalization></PropertyGroup>
      <ItemGroup><ProjectReference Include="../texts/texts.csproj" /></ItemGroup>'
    exits 0 publish -c Debug
    same "$(out/app)" Bonjour
    sed -i 's/Bonjour/Salut/' ../texts/Texts.fr.resx
    exits 0 publish -c Debug --no-restore
    same "$(out/app)" Salut
}

test_every_code_is_explained() {
    local root=$sources/../../..
    same "$({ grep -Eo '[A-Z] = [0-9]{4}' "$root/ilc/driver/console.h" && grep -Eo 'ILC[0-9]{4}' "$root"/packaging/nuget/*.targets; } |
        grep -Eo '[0-9]{4}' | sort -u)" "$(sed -nE 's/^\| ILC([0-9]{4}) .*/\1/p' "$root/docs/diagnostics.md")"
    same "$(grep _IlcWarnings'>' "$root"/packaging/nuget/*.targets | grep -Eo '[0-9]{4}')" \
        "$(sed -nE 's/^\| ILC(2[0-9]{3}) .*/\1/p' "$root/docs/diagnostics.md")"
    exits 2 ilc --msbuild --unknown
    has "$err" '^ilc : error ILC1002: --unknown: unknown option'
    exits 0 ilc --msbuild "$FIXTURES/natives.dll" -O0 --static --map map.xml
    has "$err" '^ilc : warning ILC2003: '
}
