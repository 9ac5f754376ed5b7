add_library(depgraph STATIC depgraph.c dominators.c dot.c excerpt.c links.c retained.c)
target_link_libraries(depgraph PUBLIC support PRIVATE PkgConfig::CGRAPH)
