# Turns what --dump-profile prints into rows of ilc/profile/usual_counts.inc. `program` names the assembly to leave out.
BEGIN {
    FS = "\t"
    # For a billion instructions. A method that does little is still listed if it leads to others.
    LEAST_WORK = 10000
    LEAST_CALLS = 2
    LEAST_WORK_EACH = 10
}
{ total += $2 }
$3 != program { calls[$4] += $1; work[$4] += $2 }
END {
    for (name in work)
        if (work[name] * 1e9 / total >= LEAST_WORK ||
            (calls[name] * 1e9 / total >= LEAST_CALLS && work[name] >= LEAST_WORK_EACH * calls[name]))
            printf "%s\tROW(%.1g, %.1g, \"%s\")\n", name, calls[name] * 1e9 / total, work[name] * 1e9 / total, name
}
