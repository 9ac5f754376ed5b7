# What web.sh and train.sh share: building benchmarks/web, running it, and loading it with wrk.
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
ilc=${ILC:-$here/../build/bin/ilc}
work=${WORK:-$here/../build/benchmarks}
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1
mkdir -p "$work"
command -v wrk >/dev/null || { echo "$0: needs wrk" >&2 && exit 1; }

paths=(/text '/items/7?name=lamp')

# sdk build|publish PROJECT FOLDER [OPTION...]
sdk() {
    dotnet "$1" "$here/$2" -c Release -o "$work/$3" --artifacts-path "$work/artifacts" -v quiet \
        --disable-build-servers "${@:4}" >&2
}

# Starts the command, and sets `service` to its process and `address` to the one that it prints.
start_service() {
    coproc SERVICE { exec "$@"; }
    service=$SERVICE_PID
    trap 'kill "$service"' EXIT
    read -r -t 60 address <&"${SERVICE[0]}" && [[ $address == http://127.0.0.1:* ]] ||
        { echo "$0: $1 did not start" >&2 && exit 1; }
}

stop_service() {
    trap - EXIT
    kill "$service"
    wait "$service"
}

# load PATH SECONDS: prints wrk's report, and fails unless every answer was good.
load() {
    local report
    report=$(wrk --threads 1 --connections 32 --duration "$2" --latency "$address$1")
    ! grep -E 'Non-2xx|Socket errors' <<<"$report" >&2 && echo "$report"
}

# train_service COUNTING_SERVICE PROFILE
train_service() {
    rm -f "$2"
    start_service env ILC_PROFILE_FILE="$2" "$1"
    for path in "${paths[@]}"; do load "$path" 4 >/dev/null; done
    stop_service
}
