#!/usr/bin/env bash
# Measures a minimal ASP.NET service under wrk on loopback, as ilc, NativeAOT and the JIT run it.
# Usage: web.sh [--pgo] [SECONDS]
# What it builds stays in $WORK, by default build/benchmarks. Delete a contender there to have it built again.
set -euo pipefail
source "$(dirname "$0")/service.sh"

contenders=(ilc nativeaot jit)
[ "${1:-}" != --pgo ] || { contenders=(ilc-pgo "${contenders[@]}") && shift; }
seconds=${1:-10}

build() {
    local compile=("$ilc" "$work/jit/web.dll" --cpu native)
    [ ! -e "$work/$1/web" ] || return 0
    mkdir -p "$work/$1"
    case $1 in
    jit) sdk build web jit ;;
    nativeaot) sdk publish web nativeaot -r linux-x64 ;;
    ilc) "${compile[@]}" -o "$work/ilc/web" ;;
    ilc-pgo)
        "${compile[@]}" -o "$work/ilc-pgo/counting" --profile-generate
        train_service "$work/ilc-pgo/counting" "$work/ilc-pgo/web.profile"
        "${compile[@]}" -o "$work/ilc-pgo/web" --profile-use "$work/ilc-pgo/web.profile"
        ;;
    esac
}

# In clock ticks, user and system together.
processor_time() {
    awk '{ print $14 + $15 }' "/proc/$service/stat"
}

# The first load warms up the JIT. wrk shares the processors, so the time for a request is steadier than the rate.
measure() {
    local before report
    load "$2" "$seconds" >/dev/null
    before=$(processor_time)
    report=$(load "$2" "$seconds")
    awk -v name="$1" -v path="$2" -v ticks=$(($(processor_time) - before)) -v hertz="$(getconf CLK_TCK)" '
        $1 == "99%" { latency = $2 }
        $2 == "requests" { requests = $1 }
        $1 == "Requests/sec:" { rate = $2 }
        $1 == "VmHWM:" { peak = $2 / 1024 }
        END { printf "%-10s %-20s %10.0f %10s %12.1f %9.0f\n", name, path, rate, latency, ticks / hertz * 1e6 / requests, peak }
    ' - "/proc/$service/status" <<<"$report"
}

for name in jit "${contenders[@]}"; do build "$name"; done
printf '%-10s %-20s %10s %10s %12s %9s\n' "" path requests/s 99% "CPU us each" "peak MiB"
for name in "${contenders[@]}"; do
    if [ "$name" = jit ]; then start_service dotnet "$work/jit/web.dll"; else start_service "$work/$name/web"; fi
    for path in "${paths[@]}"; do measure "$name" "$path"; done
    stop_service
done
