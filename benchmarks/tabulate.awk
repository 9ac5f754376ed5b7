# Turns what --dump-profile prints into rows of the tables in ilc/profile, with counts for a billion instructions.
# It leaves out the assembly `program`, the methods with fewer than `least_calls`, and the smallest unless they are busy.
BEGIN {
    FS = "\t"
    SMALL = 10
    BUSY = 10000
}
{ total += $2 / 1e9 }
$3 != program { calls[$4] += $1; work[$4] += $2 }
END {
    for (name in work)
        if (calls[name] / total >= least_calls && (work[name] >= SMALL * calls[name] || work[name] / total >= BUSY))
            printf "%s\tROW(%.1g, %.1g, \"%s\")\n", name, calls[name] / total, work[name] / total, name
}
