# The toolchain file of a build for another processor, which ILC_PROCESSOR names. It compiles against Debian's packages
# for that processor, and runs its tests under the emulator.
include(${CMAKE_CURRENT_LIST_DIR}/Targets.cmake)
if(NOT ILC_PROCESSOR IN_LIST PROCESSORS)
    message(FATAL_ERROR "ilc does not know the processor ${ILC_PROCESSOR}; it knows ${PROCESSORS}")
endif()
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ILC_PROCESSOR ILC_LIBRARIES_FOR)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${machine_of_${ILC_PROCESSOR}})
set(CMAKE_SYSROOT ${debian_root_of_${ILC_PROCESSOR}})
set(CMAKE_C_COMPILER_TARGET ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(CMAKE_ASM_COMPILER_TARGET ${CMAKE_C_COMPILER_TARGET})
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L ${CMAKE_SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib/${CMAKE_C_COMPILER_TARGET}/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)

# Programs under the emulator load OpenSSL, ICU and GSSAPI.
set(packages libc6-dev libgcc-12-dev libxxhash-dev libjansson-dev libmd-dev zlib1g-dev liblz4-dev libicu-dev libcmocka-dev
             libssl3 libgssapi-krb5-2)
if(NOT ILC_LIBRARIES_FOR)
    list(APPEND packages libllvm22 libgraphviz-dev libxml2-dev libyajl-dev libjemalloc-dev)
endif()
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/debian_root.sh ${CMAKE_SYSROOT} ${debian_name_of_${ILC_PROCESSOR}} ${packages}
                COMMAND_ERROR_IS_FATAL ANY)
