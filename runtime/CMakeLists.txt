# Linked into every program, which keeps only the sections that it reaches.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
add_library(ilc_runtime STATIC ${sources})
set_target_properties(ilc_runtime PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/ilc)
target_compile_options(ilc_runtime PRIVATE -O2 -fPIE -fvisibility=hidden -ftls-model=local-exec -fno-omit-frame-pointer
                       -fasynchronous-unwind-tables -ffunction-sections -fdata-sections -fno-stack-protector
                       -fno-strict-aliasing)
