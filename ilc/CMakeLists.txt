file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE front CONFIGURE_DEPENDS front/*.c)
file(GLOB_RECURSE engine CONFIGURE_DEPENDS engine/*.c)
file(GLOB_RECURSE back CONFIGURE_DEPENDS emit/*.c optimize/*.c)
list(REMOVE_ITEM sources ${front} ${back} ${engine} ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
if(ILC_LIBRARIES_FOR)
    drop_other_processors(front)
    drop_other_processors(back)
endif()
add_library(ilc_front STATIC ${front})
target_link_libraries(ilc_front PUBLIC support ir PRIVATE PkgConfig::ZLIB PkgConfig::LZ4 m)

# The engine takes a few functions from this too. The rest of it needs the analysis, which is in ilc_core.
add_library(ilc_back STATIC ${back})
target_link_libraries(ilc_back PUBLIC ilc_front PRIVATE $<TARGET_NAME_IF_EXISTS:ilc_core>)
add_subdirectory(engine)

# The cache must not give an assembly that other sources packed.
set(packing_sources emit/image/packing.c front/metadata/contents.c front/metadata/indexes.c front/metadata/packed.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${packing_sources})
foreach(source IN LISTS packing_sources)
    file(SHA256 ${CMAKE_CURRENT_SOURCE_DIR}/${source} hash)
    string(SHA256 packing_hash "${packing_hash}${hash}")
endforeach()
set_source_files_properties(emit/image/packing.c DIRECTORY . engine
                            PROPERTIES COMPILE_DEFINITIONS SOURCES_HASH="${packing_hash}")

if(ILC_LIBRARIES_FOR)
    return()
endif()

include(explain/page/Page.cmake)
add_library(ilc_core STATIC ${sources} ${page_source})
target_link_libraries(ilc_core PUBLIC ilc_back ilc_front depgraph codegen
                      PkgConfig::XML PkgConfig::JANSSON PkgConfig::YAJL PkgConfig::MD PkgConfig::ZLIB PkgConfig::LZ4
                      resolv m)
target_compile_definitions(ilc_core PUBLIC ILC_VERSION="${PROJECT_VERSION}" ILC_PACK_VERSION="${PACK_VERSION}")

file(GLOB main CONFIGURE_DEPENDS main.c)
if(main)
    add_executable(ilc ${main})
    target_link_libraries(ilc PRIVATE ilc_core)
    target_link_options(ilc PRIVATE LINKER:--build-id) # by which the cache tells one compiler from another
    # Builds take a tenth less time than with glibc's malloc. The sanitizers bring their own.
    if(NOT ILC_SANITIZE AND NOT ILC_SANITIZE_THREADS)
        pkg_check_modules(JEMALLOC REQUIRED IMPORTED_TARGET jemalloc)
        target_link_libraries(ilc PRIVATE PkgConfig::JEMALLOC)
        add_dependencies(ilc ilc_engine) # with sanitizers it is a second compilation, which not every test needs
    endif()
    add_dependencies(ilc ilc_support ilc_runtime)
endif()
