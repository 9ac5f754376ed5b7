# Linked into every program, which keeps only the sections that it reaches.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
drop_other_processors(sources)
list(FILTER sources EXCLUDE REGEX "/glibc/[^/]*$")
add_subdirectory(glibc)

# Atomic operations are plain Armv8.0, in place of calls into GCC's library.
if(PROCESSOR STREQUAL arm64)
    add_compile_options(-mno-outline-atomics)
endif()

function(add_runtime name)
    add_library(${name} STATIC ${sources})
    set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${LIBRARY_FOLDER})
    target_compile_options(${name} PRIVATE -O2 -fvisibility=hidden -fno-omit-frame-pointer -fasynchronous-unwind-tables
                           -ffunction-sections -fdata-sections -fno-stack-protector -fno-strict-aliasing
                           -fno-plt ${ARGN})
endfunction()

add_runtime(ilc_runtime -fPIE -ftls-model=local-exec)
add_runtime(ilc_runtime_shared -fPIC -DILC_SHARED)
# The linter need not read each file twice.
set_target_properties(ilc_runtime_shared PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(ilc_runtime ilc_runtime_shared ilc_glibc)

# Every program carries these files, and spends little time in them or none.
set(smallest cgroup.c fatal.c features.c settings.c gc/defragment.c gc/idle.c gc/limits.c gc/mortals.c gc/policy.c gc/team.c
             gc/trace.c gc/verify.c gc/walk.c ${PROCESSOR}/processor.c)
set_source_files_properties(${smallest} PROPERTIES COMPILE_OPTIONS -Oz)
set_source_files_properties(faults.c machine.c stack_walk.c threads.c gc/collect.c gc/control.c gc/cycle.c gc/heap.c
                            PROPERTIES COMPILE_OPTIONS -Os)
# No exception passes through these, so they need no unwind tables.
set_property(SOURCE ${smallest} gc/collect.c gc/cycle.c gc/heap.c gc/mark.c gc/roots.c gc/spans.c gc/support.c
             APPEND PROPERTY COMPILE_OPTIONS -fno-asynchronous-unwind-tables)
