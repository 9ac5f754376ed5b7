# Each test builds IR by hand, links it with host.c in place of the runtime, and runs it.
add_library(test_codegen_host STATIC host.c ${PROCESSOR}/host.c ${CMAKE_SOURCE_DIR}/runtime/frame_table.c
            ${CMAKE_SOURCE_DIR}/runtime/area.c ${CMAKE_SOURCE_DIR}/runtime/packed_data.c)
target_compile_options(test_codegen_host PRIVATE -fPIE -fno-sanitize=all -fno-omit-frame-pointer)
if(ILC_LIBRARIES_FOR)
    return()
endif()

set(arm64_build ${CMAKE_BINARY_DIR}/linux-arm64)
add_custom_target(arm64_test_host ALL COMMAND ${CMAKE_COMMAND} --build ${arm64_build} --target test_codegen_host
                  USES_TERMINAL VERBATIM)
add_dependencies(arm64_test_host arm64_runtime)

# Adds test_FOLDER_NAME as a test for each of the two targets.
function(add_test_for_both folder name)
    add_test(NAME ${folder}/${name} COMMAND test_${folder}_${name})
    add_test(NAME ${folder}/${name}/arm64 COMMAND test_${folder}_${name})
    set_property(TEST ${folder}/${name} ${folder}/${name}/arm64 PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
    set_property(TEST ${folder}/${name}/arm64 APPEND PROPERTY ENVIRONMENT FOR_ARM64=1)
endfunction()

add_library(test_codegen_program STATIC program.c)
target_compile_definitions(test_codegen_program PRIVATE HOST_ARCHIVE="$<TARGET_FILE:test_codegen_host>" LLD="${LLD}"
                           LIBRARY_FOLDER="${LIBRARY_FOLDER}" ARM64_ROOT="${debian_root_of_arm64}"
                           ARM64_HOST_ARCHIVE="${arm64_build}/tests/codegen/libtest_codegen_host.a")
target_link_libraries(test_codegen_program PUBLIC codegen PkgConfig::CMOCKA PkgConfig::MD)
add_dependencies(test_codegen_program test_codegen_host ilc_glibc)

foreach(name instructions exceptions executables sharing data tuning llvm_internals)
    add_executable(test_codegen_${name} ${name}.c)
    target_link_libraries(test_codegen_${name} PRIVATE test_codegen_program)
    if(name MATCHES "instructions|exceptions")
        add_test_for_both(codegen ${name})
    else()
        add_test(NAME codegen/${name} COMMAND test_codegen_${name})
        set_property(TEST codegen/${name} PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
    endif()
endforeach()
find_program(DWARF_DUMP llvm-dwarfdump-22 REQUIRED)
target_compile_definitions(test_codegen_executables PRIVATE DWARF_DUMP="${DWARF_DUMP}")
find_program(LLC llc-22 REQUIRED)
target_compile_definitions(test_codegen_llvm_internals PRIVATE LLC="${LLC}")
target_include_directories(test_codegen_llvm_internals SYSTEM PRIVATE $<TARGET_PROPERTY:codegen,INCLUDE_DIRECTORIES>)

add_test(NAME codegen/cache_key
         COMMAND ${CMAKE_COMMAND} -D ROOT=${PROJECT_SOURCE_DIR} -D WORK=${CMAKE_CURRENT_BINARY_DIR}/cache_key
                 -D LIBRARY=$<TARGET_FILE:codegen> "-DSOURCES=$<TARGET_PROPERTY:codegen,SOURCES>;$<TARGET_PROPERTY:ir,SOURCES>"
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/cache_key.cmake)
