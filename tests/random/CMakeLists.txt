# compare.py writes a random program for each seed, and holds ilc against the JIT. `./dev random` runs any seeds.
# Each of these has caught a fault: 1 an array freed under a reference into it, 4 a reference into a box that was put on
# the stack, and 8 a load moved above its cast. A change to the generator calls for a new choice.
set(seeds 1 4 8)

set(csc ${CSC} @${SDK_REFERENCES})
list(TRANSFORM csc PREPEND --csc=)
string(JOIN "\n" tools ${csc} --ilc=${ILC} --dotnet=${DOTNET} --folder=${CMAKE_CURRENT_BINARY_DIR}
       --runtime-config=${CMAKE_SOURCE_DIR}/cmake/program.runtimeconfig.json)
file(CONFIGURE OUTPUT tools.txt CONTENT "${tools}\n" @ONLY)

foreach(seed IN LISTS seeds)
    add_test(NAME random/${seed}
             COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py @${CMAKE_CURRENT_BINARY_DIR}/tools.txt ${seed} 1)
    set_tests_properties(random/${seed} PROPERTIES ENVIRONMENT "${ILC_ENVIRONMENT}" TIMEOUT 600)
endforeach()
