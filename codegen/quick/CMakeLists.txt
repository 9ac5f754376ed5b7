file(GLOB sources CONFIGURE_DEPENDS *.c x64/*.c)
add_library(quick STATIC ${sources})
target_link_libraries(quick PUBLIC ir support)
