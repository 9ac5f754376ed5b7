# Each test builds IR by hand, links it with host.c in place of the runtime, and runs it.
add_library(test_codegen_host STATIC host.c ${CMAKE_SOURCE_DIR}/runtime/frame_table.c ${CMAKE_SOURCE_DIR}/runtime/area.c
            ${CMAKE_SOURCE_DIR}/runtime/packed_data.c)
target_compile_options(test_codegen_host PRIVATE -fPIE -fno-sanitize=all -fno-omit-frame-pointer)

add_library(test_codegen_program STATIC program.c)
target_compile_definitions(test_codegen_program PRIVATE HOST_ARCHIVE="$<TARGET_FILE:test_codegen_host>" LLD="${LLD}"
                           LIBRARY_FOLDER="${LIBRARY_FOLDER}")
target_link_libraries(test_codegen_program PUBLIC codegen PkgConfig::CMOCKA PkgConfig::MD)
add_dependencies(test_codegen_program test_codegen_host ilc_glibc)

foreach(name instructions exceptions executables sharing data tuning llvm_internals)
    add_executable(test_codegen_${name} ${name}.c)
    target_link_libraries(test_codegen_${name} PRIVATE test_codegen_program)
    add_test(NAME codegen/${name} COMMAND test_codegen_${name})
    set_property(TEST codegen/${name} PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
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
