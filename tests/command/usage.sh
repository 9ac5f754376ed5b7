# The command line: a wrong one gives exit status 2.

test_help() {
    local option
    exits 0 ilc --help
    for option in '-o' '-r' '-j' '-v' -O0 -Os -O3 --map --dot --dot-scope --framework --feature --cpu --version @FILE; do
        has "$out" " $option[ ,]"
    done
    same "$(cat "$err")" ""
}

test_version() {
    exits 0 ilc --version
    has "$out" '^ilc [0-9]+\.[0-9]+\.[0-9]+ \(LLVM 22.* 10\.'
}

test_wrong_options() {
    use answer
    refuses 2 '--bogus: unknown option' answer.dll --bogus
    refuses 2 '-x: unknown option' -x answer.dll
    refuses 2 '-o: needs a value' answer.dll -o
    refuses 2 '--map: needs a value' answer.dll --map ''
    refuses 2 '-O9' answer.dll -O9
    refuses 2 '-j 0' answer.dll -j0
    refuses 2 '-j 2x' answer.dll -j 2x
    refuses 2 '--cpu abacus' answer.dll --cpu abacus
    refuses 2 '--feature A=maybe' answer.dll --feature A=maybe
    refuses 2 '--feature A:' answer.dll --feature A
    refuses 2 '--dot-scope some' answer.dll --dot-scope some
    refuses 2 '--dynamic some: expected auto, none, code or load' answer.dll --dynamic some
    refuses 2 '--defer some: expected all or half' answer.dll --defer some
    refuses 2 '--defer: cannot be combined with --dynamic none' answer.dll --defer all --dynamic none
    refuses 2 '--reflection annotated: cannot be combined with --dynamic' answer.dll --reflection annotated --dynamic code
    refuses 2 'other.dll: only one input' answer.dll other.dll
    refuses 2 'name of the input is empty' ''
}

test_no_program_here() {
    refuses 2 'no program in the current folder' --map map.xml
    use library
    echo text >notes.dll
    refuses 2 'no program in the current folder'
}

test_several_programs_here() {
    use answer zoo library
    refuses 2 'several programs.* answer.dll, zoo.dll$' --map map.xml
    rm ./*.runtimeconfig.json
    refuses 2 'several programs.* answer.dll, zoo.dll$' --map map.xml
}

test_outputs_never_overwrite_inputs() {
    use client library
    ln -s client.dll link
    echo client.dll >arguments
    refuses 2 'would overwrite the input client.dll' client.dll -o ./client.dll
    refuses 2 'would overwrite the input client.dll' client.dll --dot link
    refuses 2 'would overwrite the input library.dll' client.dll -o library.dll
    refuses 2 'would overwrite the input client.runtimeconfig.json' client.dll --map client.runtimeconfig.json
    refuses 2 'would overwrite the input arguments' @arguments -o arguments
}

test_outputs_never_overwrite_each_other() {
    use answer
    refuses 2 'two outputs' answer.dll -o same --map ./same
    echo old >same
    refuses 2 'two outputs' answer.dll --map same --dot "$PWD/same"
}

test_wrong_response_files() {
    echo @loop >loop
    echo '"open' >quote
    printf '\xff\xfea\0' >wide
    refuses 2 'absent: .*No such file' @absent
    refuses 2 'loop: .*include itself' @loop
    refuses 2 'quote: .*closing' @quote
    refuses 2 'wide: .*UTF-8' @wide
}
