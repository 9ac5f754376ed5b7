# Bash completion for ilc. Commands, options and their kinds of value are read from `ilc --help`.

_ilc_files() {
    compopt -o filenames 2>/dev/null
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen "$@")
}

_ilc_words() {
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -W "$1" -- "$2")
}

# Prints each option of a help text, followed by the name of its value if it takes one.
_ilc_options() {
    sed -nE '/^ +-/ { s/^ +//; s/  .*//; s/^(-.), (--[^ ]+)( [^ ]+)?.*/\1\3\n\2\3/; p }' <<<"$1"
}

_ilc() {
    local program=$1 current=$2 previous=$3 help commands options value
    COMPREPLY=()
    help=$("$program" --help 2>/dev/null) || return
    commands=$(sed -nE '/^Commands/,/^$/ s/^  ([a-z-]+).*/\1/p' <<<"$help")
    options=$(_ilc_options "$help")
    if ((COMP_CWORD > 1)) && grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands"; then
        options=$(_ilc_options "$("$program" "${COMP_WORDS[1]}" --help)")$'\n'$options
    fi
    value=$(awk -v option="$previous" '$1 == option { print $2; exit }' <<<"$options")
    case $value in
    FOLDER) _ilc_files -d -- "$current" ;;
    FILE | PATH) _ilc_files -f -- "$current" ;;
    *\|*) _ilc_words "$(tr '|' '\n' <<<"$value" | grep -v '[[:upper:]]')" "$current" ;;
    ?*) ;;
    *)
        if [[ $current == -* ]]; then
            _ilc_words "$(cut -d' ' -f1 <<<"$options" | sort -u)" "$current"
        elif ((COMP_CWORD == 1)); then
            _ilc_words "$commands" "$current"
            _ilc_files -f -X '!*.dll' -o plusdirs -- "$current"
        else
            _ilc_files -f -- "$current"
        fi
        ;;
    esac
}

complete -F _ilc ilc
