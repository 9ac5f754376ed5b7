#!/usr/bin/env bash
# Usage: prepare.sh ILC DOTNET CSC...
# Installs the tools in the current folder, and compiles the programs that the tests here run.
set -euo pipefail
ilc=$1 dotnet=$2
shift 2
version=10.0.750501
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1

for tool in dotnet-counters dotnet-stack dotnet-trace; do
    [ -d "tools/.store/$tool/$version" ] || "$dotnet" tool install --tool-path tools --version $version $tool
done
cp tools/.store/dotnet-trace/$version/*/*/tools/*/any/Microsoft.Diagnostics.{Tracing.TraceEvent,FastSerialization,NETCore.Client}.dll .
"$@" -r:Microsoft.Diagnostics.Tracing.TraceEvent.dll -r:Microsoft.Diagnostics.FastSerialization.dll -nowarn:1701 \
    -out:read_trace.dll "$(dirname "$0")/read_trace.cs"

switch=System.Diagnostics.Tracing.EventSource.IsSupported=true
"$ilc" traced.dll --feature $switch -o traced --map traced.map.xml
"$ilc" emitting.dll --feature $switch --profile-generate
