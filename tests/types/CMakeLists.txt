# The type system: on the whole class library, and against the JIT's answers about the types in facts.cs.
set(facts ${CMAKE_CURRENT_BINARY_DIR}/facts)
add_csharp_assembly(${facts}.dll ${CMAKE_CURRENT_SOURCE_DIR}/facts.cs -optimize- -warn:0)
add_runtime_config(${facts}.dll)
add_custom_command(OUTPUT ${facts}.txt COMMAND ${DOTNET} ${facts}.dll ${facts}.txt DEPENDS ${facts}.dll
                   COMMENT "Asking the JIT about tests/types/facts.cs" VERBATIM)

add_library(test_types_common STATIC pack.c walk.c ${facts}.txt)
target_link_libraries(test_types_common PUBLIC ilc_front PkgConfig::CMOCKA)
target_compile_definitions(test_types_common PUBLIC PACK_FOLDER="${PACK_FOLDER}" FACTS="${facts}")

add_test(NAME types/library_names COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/library_names.py ${CMAKE_SOURCE_DIR})

foreach(name class_library like_the_jit failures text)
    add_executable(test_types_${name} ${name}.c)
    target_link_libraries(test_types_${name} PRIVATE test_types_common)
    add_test(NAME types/${name} COMMAND test_types_${name})
endforeach()

add_executable(test_types_packed packed.c)
target_link_libraries(test_types_packed PRIVATE test_types_common ilc_core)
target_compile_definitions(test_types_packed PRIVATE CSC_ASSEMBLY="${CSC_ASSEMBLY}")
add_test(NAME types/packed COMMAND test_types_packed)

# Work that runs out of memory does not free its scratch memory.
set_property(TEST types/failures PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
target_link_options(test_types_failures PRIVATE LINKER:--wrap=calloc LINKER:--wrap=reallocarray)
target_compile_definitions(test_types_failures PRIVATE SUPPORT_ASSEMBLY="${CMAKE_BINARY_DIR}/lib/ilc/Ilc.Support.dll")
add_dependencies(test_types_failures ilc_support)

# Instrumented code has variables and libraries of its own.
if(NOT ILC_SANITIZE AND NOT ILC_SANITIZE_THREADS AND NOT ILC_FUZZ)
    add_test(NAME types/embedding
             COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/embedding.py ${CMAKE_SOURCE_DIR} ${CMAKE_C_COMPILER}
                     $<TARGET_FILE:ilc_front> $<TARGET_FILE:ir> $<TARGET_FILE:support>)
endif()
