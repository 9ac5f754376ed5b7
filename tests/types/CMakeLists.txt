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

foreach(name class_library like_the_jit failures)
    add_executable(test_types_${name} ${name}.c)
    target_link_libraries(test_types_${name} PRIVATE test_types_common)
    add_test(NAME types/${name} COMMAND test_types_${name})
endforeach()
