add_library(depgraph STATIC depgraph.c dot.c)
target_link_libraries(depgraph PUBLIC support PRIVATE PkgConfig::CGRAPH)
