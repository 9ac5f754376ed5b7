cmake_minimum_required(VERSION 3.25)
if(NOT DEFINED CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
    set(CMAKE_C_COMPILER clang-22)
endif()
project(ilc VERSION 0.1.0 LANGUAGES C ASM)

option(ILC_SANITIZE "Build the compiler, but not the runtime, with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Werror)
include_directories(${CMAKE_SOURCE_DIR})

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(CGRAPH REQUIRED IMPORTED_TARGET libcgraph)
pkg_check_modules(XML REQUIRED IMPORTED_TARGET libxml-2.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(MD REQUIRED IMPORTED_TARGET libmd)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
include(cmake/Dotnet.cmake)

enable_testing()

function(add_folders)
    foreach(folder IN LISTS ARGN)
        file(GLOB present CONFIGURE_DEPENDS ${folder}/CMakeLists.txt)
        if(present)
            add_subdirectory(${folder})
        endif()
    endforeach()
endfunction()

# These come before the sanitizers' flags: the runtime is linked into programs that have no sanitizer.
add_folders(runtime runtime/managed tests/runtime)

if(ILC_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()
add_folders(support depgraph codegen/ir codegen ilc packaging
            tests tests/depgraph tests/driver tests/ir tests/codegen tests/types)
