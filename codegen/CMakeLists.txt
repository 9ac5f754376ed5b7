find_program(LLVM_CONFIG llvm-config-22 REQUIRED)
foreach(question includedir libdir)
    execute_process(COMMAND ${LLVM_CONFIG} --${question} OUTPUT_VARIABLE llvm_${question}
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
set(LLVM_FOLDER ${llvm_libdir} CACHE INTERNAL "")
find_library(LLVM_LIBRARY LLVM-22 HINTS ${llvm_libdir} REQUIRED)

file(CREATE_LINK ${LLD} ${CMAKE_BINARY_DIR}/lib/ilc/ld.lld SYMBOLIC)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/codegen/(ir|quick)/")

include(HashSources.cmake)
hash_codegen_sources(${PROJECT_SOURCE_DIR} sources_hash hashed CONFIGURE_DEPENDS)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hashed})
set_source_files_properties(reuse/cache.c PROPERTIES COMPILE_DEFINITIONS SOURCES_HASH="${sources_hash}")

add_library(codegen STATIC ${sources})
target_include_directories(codegen SYSTEM PRIVATE ${llvm_includedir})
target_link_libraries(codegen PUBLIC ir support PRIVATE quick ${LLVM_LIBRARY} PkgConfig::MD PkgConfig::LZ4 PkgConfig::ZLIB)
