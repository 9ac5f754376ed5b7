add_library(support STATIC files.c map.c memory.c parallel.c process.c text.c)
target_link_libraries(support PUBLIC PkgConfig::XXHASH Threads::Threads)
