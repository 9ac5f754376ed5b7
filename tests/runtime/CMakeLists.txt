# program.c stands in for a compiled program, so the collector's tests need no compiler.
add_library(test_program OBJECT program.c)
target_compile_options(test_program PUBLIC -O2 -fno-strict-aliasing)
target_link_libraries(test_program PUBLIC ilc_runtime PkgConfig::CMOCKA)

foreach(name cgroups heap_graphs heap_lifetimes safepoints)
    add_executable(test_${name} ${name}.c)
    target_link_libraries(test_${name} PRIVATE test_program)
    add_test(NAME runtime/${name} COMMAND test_${name})
endforeach()

add_test(NAME runtime/heap_graphs_stress COMMAND test_heap_graphs)
set_tests_properties(runtime/heap_graphs_stress PROPERTIES ENVIRONMENT ILC_GC_STRESS=5000)
