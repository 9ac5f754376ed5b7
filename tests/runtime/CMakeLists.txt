# program.c stands in for a compiled program, so the collector's tests need no compiler.
add_library(test_program OBJECT program.c)
target_compile_options(test_program PUBLIC -O2 -fno-strict-aliasing)
target_link_libraries(test_program PUBLIC ilc_runtime PkgConfig::CMOCKA)

# The emulator is slow, and the rest would test the same C again.
set(names heap_lifetimes pages safepoints)
if(NOT ILC_LIBRARIES_FOR)
    list(APPEND names cgroups heap_cycles heap_graphs heap_races)
endif()
foreach(name IN LISTS names)
    add_executable(test_${name} ${name}.c)
    target_link_libraries(test_${name} PRIVATE test_program)
    add_test(NAME runtime/${name} COMMAND test_${name})
endforeach()

target_sources(test_safepoints PRIVATE ${PROCESSOR}/registers.c)

if(ILC_LIBRARIES_FOR)
    foreach(size 16384 65536)
        add_test(NAME runtime/pages_${size} COMMAND test_pages)
        set_tests_properties(runtime/pages_${size} PROPERTIES ENVIRONMENT QEMU_PAGESIZE=${size})
    endforeach()
    return()
endif()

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
