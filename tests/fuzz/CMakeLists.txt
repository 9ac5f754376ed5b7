# Each target is linked with libFuzzer for `./dev fuzz`, and otherwise with mutate.c, as a test of so many rounds a seed.
set(targets metadata il  pdb  profile snapshot request)
set(rounds  1000     400 2000 100     300      5000)

# A build for libFuzzer lies inside the ordinary one, and uses its assemblies.
set(tested ${CMAKE_BINARY_DIR}$<$<BOOL:${ILC_FUZZ}>:/..>)
add_library(fuzz_common STATIC fuzz.c)
target_link_libraries(fuzz_common PUBLIC ilc_core test_types_common)
target_compile_definitions(fuzz_common PUBLIC SAMPLE="${tested}/tests/command/fixtures/zoo"
                           SUPPORT_ASSEMBLY="${tested}/lib/ilc/Ilc.Support.dll")

foreach(target count IN ZIP_LISTS targets rounds)
    add_executable(fuzz_${target} ${target}.c $<IF:$<BOOL:${ILC_FUZZ}>,libfuzzer.c,mutate.c>)
    target_link_libraries(fuzz_${target} PRIVATE fuzz_common $<$<BOOL:${ILC_FUZZ}>:-fsanitize=fuzzer>)
    add_test(NAME fuzz/${target}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${CMAKE_BINARY_DIR} ${target} $<TARGET_FILE:fuzz_${target}> ${count})
    set_property(TEST fuzz/${target} PROPERTY TIMEOUT 300)
endforeach()

# The runtime's library has no sanitizers, and would bring its own main.
target_sources(fuzz_request PRIVATE ${CMAKE_SOURCE_DIR}/runtime/diagnostics/request.c
                                    ${CMAKE_SOURCE_DIR}/runtime/diagnostics/bytes.c)
