# Linked into every program, which keeps only the sections that it reaches.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)

function(add_runtime name)
    add_library(${name} STATIC ${sources})
    set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/ilc)
    target_compile_options(${name} PRIVATE -O2 -fvisibility=hidden -fno-omit-frame-pointer -fasynchronous-unwind-tables
                           -ffunction-sections -fdata-sections -fno-stack-protector -fno-strict-aliasing ${ARGN})
endfunction()

add_runtime(ilc_runtime -fPIE -ftls-model=local-exec)
add_runtime(ilc_runtime_shared -fPIC -DILC_SHARED)
# The linter need not read each file twice.
set_target_properties(ilc_runtime_shared PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(ilc_runtime ilc_runtime_shared)

# Every program carries these, and spends no time in them.
set_source_files_properties(cgroup.c settings.c gc/limits.c PROPERTIES COMPILE_OPTIONS -Oz)
