# libilc_engine.a, which is linked into the programs that make code while they run. It is made from this folder and from
# the compiler's own libraries, and serves executables and shared libraries alike.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
drop_other_processors(sources)
add_library(ilc_engine_core STATIC ${sources})
target_link_libraries(ilc_engine_core PUBLIC ilc_back ilc_front quick)

set(parts "")
set(parts_in_order ilc_engine_core ilc_back ilc_front quick ir support)
foreach(library IN LISTS parts_in_order)
    target_compile_options(${library} PRIVATE -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections)
    # A program has no sanitizer, so then the engine needs copies of its own.
    if(ILC_SANITIZE OR ILC_SANITIZE_THREADS OR ILC_FUZZ)
        get_target_property(folder ${library} SOURCE_DIR)
        get_target_property(files ${library} SOURCES)
        list(TRANSFORM files PREPEND ${folder}/ REGEX "^[^/]")
        add_library(${library}_plain STATIC EXCLUDE_FROM_ALL ${files})
        target_compile_options(${library}_plain PRIVATE -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
                               -fno-sanitize=all -fno-sanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
        target_include_directories(${library}_plain PRIVATE ${ICU_INCLUDE_DIRS})
        set_target_properties(${library}_plain PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
        set(library ${library}_plain)
    endif()
    list(APPEND parts $<TARGET_FILE:${library}>)
    list(APPEND targets ${library})
endforeach()

foreach(name z lz4 xxhash md jansson)
    find_library(STATIC_${name} lib${name}.a REQUIRED)
    list(APPEND parts ${STATIC_${name}})
endforeach()

set(engine ${LIBRARY_FOLDER}/libilc_engine.a)
add_custom_command(OUTPUT ${engine}
                   COMMAND ${CMAKE_COMMAND} -E env LD=${LLD} NM=${CMAKE_NM} OBJCOPY=${CMAKE_OBJCOPY} AR=${CMAKE_AR}
                           ${CMAKE_CURRENT_SOURCE_DIR}/prelink.sh ${engine} ${parts}
                   DEPENDS prelink.sh ${targets} COMMENT "Prelinking the engine" VERBATIM)
add_custom_target(ilc_engine ALL DEPENDS ${engine})
