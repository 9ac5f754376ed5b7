find_program(LLVM_CONFIG llvm-config-22 REQUIRED)
find_program(LLD ld.lld-22 REQUIRED)
foreach(question includedir libdir)
    execute_process(COMMAND ${LLVM_CONFIG} --${question} OUTPUT_VARIABLE llvm_${question}
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(LLVM_LIBRARY LLVM-22 PATHS ${llvm_libdir} NO_DEFAULT_PATH REQUIRED)

# ilc starts the linker itself, so it must know the files that a C compiler would add: libgcc_eh.a as PATH_LIBGCC_EH_A.
set(link_paths PATH_LLD="${LLD}")
foreach(name Scrt1.o crti.o crtbeginS.o crtendS.o crtn.o libgcc.a libgcc_eh.a libc.so libm.so)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE path
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    if(NOT IS_ABSOLUTE "${path}")
        message(FATAL_ERROR "${CMAKE_C_COMPILER} cannot find ${name}")
    endif()
    string(MAKE_C_IDENTIFIER PATH_${name} macro)
    string(TOUPPER ${macro} macro)
    list(APPEND link_paths ${macro}="${path}")
endforeach()
set_source_files_properties(link.c PROPERTIES COMPILE_DEFINITIONS "${link_paths}")

# Cached code is only valid for the sources that made it, which are all but those that put it in place.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB hashed CONFIGURE_DEPENDS *.[ch] ir/ir.h ../runtime/abi.h)
list(FILTER hashed EXCLUDE REGEX "/(build|debug_info|files|fold|frame_table|layout|link|object_file)\\.[ch]$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hashed})
set(sources_hash "")
foreach(path IN LISTS hashed)
    file(SHA256 ${path} file_hash)
    string(SHA256 sources_hash ${sources_hash}${file_hash})
endforeach()
set_source_files_properties(cache.c PROPERTIES COMPILE_DEFINITIONS SOURCES_HASH="${sources_hash}")

add_library(codegen STATIC ${sources})
target_include_directories(codegen SYSTEM PRIVATE ${llvm_includedir})
target_link_libraries(codegen PUBLIC ir support PRIVATE ${LLVM_LIBRARY} PkgConfig::MD)
