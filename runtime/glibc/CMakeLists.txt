# What a link needs besides the program and the runtime, so that the user's machine need have none of it: GCC's support
# library, the folder glibc, which stands for an old C library, and a static C library.
function(find_compiler_file variable name)
    list(TRANSFORM CMAKE_SYSROOT PREPEND --sysroot= OUTPUT_VARIABLE options)
    execute_process(COMMAND ${CMAKE_C_COMPILER} --target=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu ${options} -print-file-name=${name}
                    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    if(NOT IS_ABSOLUTE "${path}")
        message(FATAL_ERROR "${CMAKE_C_COMPILER} cannot find ${name}")
    endif()
    set(${variable} ${path} PARENT_SCOPE)
endfunction()

set(folder ${LIBRARY_FOLDER}/glibc)
file(MAKE_DIRECTORY ${folder})
set(static rcrt1.o crti.o crtn.o libc.a libm.a libdl.a librt.a libpthread.a)
list(TRANSFORM static PREPEND glibc-static/)
foreach(copy libgcc.a libgcc_eh.a glibc/crti.o glibc/crtn.o glibc/libc_nonshared.a ${static})
    cmake_path(GET copy FILENAME name)
    find_compiler_file(original ${name})
    # On x64, libm.a is a script that names the real archive by its absolute path.
    string(REGEX REPLACE "\\.a$" "-2.*.a" pattern ${original})
    file(GLOB real ${pattern})
    if(real)
        set(original ${real})
    endif()
    configure_file(${original} ${LIBRARY_FOLDER}/${copy} COPYONLY)
endforeach()

foreach(name Scrt1.o libc.so.6 libm.so.6 ${loader_of_${PROCESSOR}})
    find_compiler_file(original ${name})
    list(APPEND originals ${original})
endforeach()
list(POP_FRONT originals start)
add_custom_command(OUTPUT ${folder}/Scrt1.o
                   COMMAND ${CMAKE_OBJCOPY} --redefine-sym __libc_start_main=ilc_start_main ${start} ${folder}/Scrt1.o
                   DEPENDS ${start} COMMENT "Adapting the start file" VERBATIM)
add_custom_command(OUTPUT ${folder}/libc.so.6
                   COMMAND ${CMAKE_COMMAND} -E env LD=${LLD} NM=${CMAKE_NM} CC=${CMAKE_C_COMPILER}
                           ${CMAKE_CURRENT_SOURCE_DIR}/make_stubs.sh ${CMAKE_SYSTEM_PROCESSOR} ${folder} ${originals}
                   DEPENDS make_stubs.sh ${originals} COMMENT "Making stubs of an old C library" VERBATIM)

add_library(ilc_glibc STATIC missing.c start.c ${folder}/Scrt1.o ${folder}/libc.so.6)
set_source_files_properties(${folder}/Scrt1.o PROPERTIES HEADER_FILE_ONLY ON)
set_target_properties(ilc_glibc PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${LIBRARY_FOLDER})
target_compile_options(ilc_glibc PRIVATE -Oz -fPIC -fvisibility=hidden -ffunction-sections -fno-stack-protector -fno-plt)
