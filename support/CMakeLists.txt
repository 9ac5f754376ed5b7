add_library(support STATIC cache_files.c failure.c files.c map.c memory.c parallel.c process.c text.c unhandled.c)
target_link_libraries(support PUBLIC PkgConfig::XXHASH Threads::Threads)
target_include_directories(support PRIVATE ${ICU_INCLUDE_DIRS})
