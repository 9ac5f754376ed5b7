# For each other processor, such as arm64: `arm64_runtime` and `arm64_engine` fill lib/ilc/linux-arm64, and `arm64` does
# both. They build in the folder linux-arm64, which also has that processor's tests of the runtime, the quick generator
# and the engine. `other_targets` builds the libraries of all.
add_custom_target(other_targets ALL)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)

function(add_other_target processor)
    set(folder ${CMAKE_BINARY_DIR}/linux-${processor})
    set(settings -DILC_PROCESSOR=${processor} -DILC_LIBRARIES_FOR=${CMAKE_BINARY_DIR})
    foreach(name CMAKE_C_COMPILER CMAKE_C_COMPILER_LAUNCHER CMAKE_BUILD_TYPE CMAKE_C_FLAGS_RELWITHDEBINFO)
        list(APPEND settings "-D${name}=${${name}}")
    endforeach()
    add_custom_command(OUTPUT ${folder}/configured
                       COMMAND ${CMAKE_COMMAND} -S ${CMAKE_SOURCE_DIR} -B ${folder} -G ${CMAKE_GENERATOR} --log-level=WARNING
                               --toolchain ${CMAKE_SOURCE_DIR}/cmake/Cross.cmake ${settings}
                       COMMAND ${CMAKE_COMMAND} -E touch ${folder}/configured
                       COMMENT "Configuring linux-${processor}" USES_TERMINAL VERBATIM)
    add_custom_target(${processor}_configured DEPENDS ${folder}/configured)
    foreach(part runtime engine)
        # The terminal is given to one command at a time, so no two builds meet in the folder.
        add_custom_target(${processor}_${part} COMMAND ${CMAKE_COMMAND} --build ${folder} --parallel ${cores} --target ilc_${part}
                          USES_TERMINAL VERBATIM)
        add_dependencies(${processor}_${part} ${processor}_configured)
    endforeach()
    add_custom_target(${processor})
    add_dependencies(${processor} ${processor}_runtime ${processor}_engine)
    add_dependencies(other_targets ${processor})

    add_test(NAME ${processor}/build COMMAND ${CMAKE_COMMAND} --build ${folder} --parallel ${cores})
    set_tests_properties(${processor}/build PROPERTIES FIXTURES_SETUP ${processor} RUN_SERIAL ON)
    add_test(NAME ${processor}/units COMMAND ${CMAKE_CTEST_COMMAND} --test-dir ${folder} --output-on-failure --no-tests=error)
    # Only the files that this build does not compile.
    add_test(NAME ${processor}/lint COMMAND run-clang-tidy-22 -quiet -p ${folder} "/(runtime|engine|tests/\\w+)/${processor}/\\w+\\.c$")
    set_tests_properties(${processor}/units ${processor}/lint PROPERTIES FIXTURES_REQUIRED ${processor})
endfunction()

foreach(processor IN LISTS PROCESSORS)
    if(NOT processor STREQUAL PROCESSOR)
        add_other_target(${processor})
    endif()
endforeach()
