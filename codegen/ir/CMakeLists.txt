file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ir STATIC ${sources})
target_link_libraries(ir PUBLIC support m)
