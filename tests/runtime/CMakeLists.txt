# program.c stands in for a compiled program, so the collector's tests need no compiler.
add_library(test_program OBJECT program.c)
target_compile_options(test_program PUBLIC -O2 -fno-strict-aliasing)
target_link_libraries(test_program PUBLIC ilc_runtime PkgConfig::CMOCKA)

foreach(name cgroups heap_cycles heap_graphs heap_lifetimes heap_races pages safepoints)
    add_executable(test_${name} ${name}.c)
    target_link_libraries(test_${name} PRIVATE test_program)
    add_test(NAME runtime/${name} COMMAND test_${name})
endforeach()

target_sources(test_safepoints PRIVATE ${PROCESSOR}/registers.c)

add_test(NAME runtime/heap_graphs_stress COMMAND test_heap_graphs)
set_tests_properties(runtime/heap_graphs_stress PROPERTIES ENVIRONMENT ILC_GC_STRESS=5000)

# With eight processors, three helpers mark for a cycle. With one, only the threads that allocate do.
foreach(processors 1 8)
    add_test(NAME runtime/heap_races_stress_${processors} COMMAND test_heap_races)
    set_property(TEST runtime/heap_races_stress_${processors}
                 PROPERTY ENVIRONMENT ILC_GC_STRESS=20000 DOTNET_PROCESSOR_COUNT=${processors})
endforeach()

add_test(NAME runtime/cycle_model COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_model.sh ${CMAKE_CURRENT_SOURCE_DIR}/cycle.pml
                                          ${CMAKE_C_COMPILER} OWED_CARDS LAST_ROOTS AGE_TEST END_OF_TURN SAFEPOINTS)
