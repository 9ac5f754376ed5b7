# The targets that ilc compiles for. A build compiles C for one of them. The libraries of each other one come from a
# build of the same sources in a folder of its own, such as build/linux-arm64.
#
#   PROCESSOR      what this build compiles for, as the source folders name it
#   LIBRARY_FOLDER where its runtime and engine go

set(PROCESSORS x64 arm64)
set(machine_of_x64 x86_64)
set(machine_of_arm64 aarch64)
set(loader_of_x64 ld-linux-x86-64.so.2)
set(loader_of_arm64 ld-linux-aarch64.so.1)
set(debian_name_of_x64 amd64)
set(debian_name_of_arm64 arm64)

if(DEFINED ENV{XDG_CACHE_HOME})
    set(CACHE_FOLDER $ENV{XDG_CACHE_HOME})
else()
    set(CACHE_FOLDER $ENV{HOME}/.cache)
endif()
foreach(processor IN LISTS PROCESSORS)
    set(debian_root_of_${processor} ${CACHE_FOLDER}/ilc-debian/${debian_name_of_${processor}})
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL machine_of_${processor})
        set(PROCESSOR ${processor})
    endif()
endforeach()

# Leaves in a list of files only those that this build's processor can use.
function(drop_other_processors variable)
    set(others ${PROCESSORS})
    list(REMOVE_ITEM others ${PROCESSOR})
    list(JOIN others | others)
    list(FILTER ${variable} EXCLUDE REGEX "/(${others})/[^/]*$")
    set(${variable} ${${variable}} PARENT_SCOPE)
endfunction()
