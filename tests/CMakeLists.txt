set(patterns support depgraph codegen ilc runtime tests)
list(TRANSFORM patterns REPLACE ".+" "${CMAKE_SOURCE_DIR}/\\0/*.[ch]")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
add_custom_target(format COMMAND clang-format-22 -i ${sources} VERBATIM)
add_test(NAME format COMMAND clang-format-22 --dry-run --Werror ${sources})
add_test(NAME lint COMMAND run-clang-tidy-22 -quiet -p ${CMAKE_BINARY_DIR} "\\.c$")
set_tests_properties(lint PROPERTIES RUN_SERIAL ON TIMEOUT 900)

add_test(NAME layout/imports COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/layout/imports.py ${CMAKE_SOURCE_DIR})

# setup.cfg has the settings of both.
add_test(NAME python/lint COMMAND flake8 tests benchmarks WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME python/types COMMAND mypy --cache-dir ${CMAKE_BINARY_DIR}/mypy tests/random benchmarks/harness
         WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})

set(ILC ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ilc)
# Like any compiler, ilc leaves its memory to the end of the process.
set(ILC_ENVIRONMENT ASAN_OPTIONS=detect_leaks=0 ILC_CACHE_DIR=${CMAKE_BINARY_DIR}/cache)
add_subdirectory(programs)
add_subdirectory(command)
add_subdirectory(diagnostics)
add_subdirectory(random)
add_subdirectory(benchmarks)
