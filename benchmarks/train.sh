#!/usr/bin/env bash
# Measures where the class library and ASP.NET usually work, and rewrites the tables in ilc/profile.
# Run it for a new major version of .NET, or after adding a topic to training/library.cs. It takes several minutes.
set -euo pipefail
source "$(dirname "$0")/service.sh"

# count FOLDER NAME
count() {
    "$ilc" "$work/$1/$2.dll" --cpu native --profile-generate -o "$work/$2-counting"
    rm -f "$work/$2.profile"
}

# tabulate FOLDER NAME TABLE LEAST_CALLS
tabulate() {
    {
        echo "// Written by benchmarks/train.sh: calls, work and name."
        "$ilc" "$work/$1/$2.dll" --cpu native --profile-use "$work/$2.profile" --dump-profile |
            awk -v program="$2" -v least_calls="$4" -f "$here/tabulate.awk" | LC_ALL=C sort | cut -f 2 | sed 's/e+0/e/g'
    } >"$work/$3"
    mv "$work/$3" "$here/../ilc/profile/$3"
}

sdk build training training
count training training
ILC_PROFILE_FILE=$work/training.profile "$work/training-counting" >/dev/null
tabulate training training usual_counts.inc 2

sdk build web jit
count jit web
train_service "$work/web-counting" "$work/web.profile"
tabulate jit web service_counts.inc 2000 # which leaves out start-up
