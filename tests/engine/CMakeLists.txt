# The sanitizers know neither the engine's own stack nor its code.
if(ILC_SANITIZE OR ILC_SANITIZE_THREADS OR ILC_FUZZ)
    return()
endif()

set(parts area.c code_memory.c debug_file.c debuggers.c install.c installed.c)
list(TRANSFORM parts PREPEND ${CMAKE_SOURCE_DIR}/ilc/engine/)
file(GLOB of_processor CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/ilc/engine/${PROCESSOR}/*.[cS])
add_executable(test_engine_area area.c ${PROCESSOR}/registers.c ${parts} ${of_processor})
target_link_libraries(test_engine_area PRIVATE ilc_front quick ilc_runtime PkgConfig::CMOCKA)
target_link_options(test_engine_area PRIVATE -Wl,--gc-sections) # the rest of the runtime needs a program
add_test(NAME engine/area COMMAND test_engine_area)
