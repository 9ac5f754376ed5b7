# What `cmake --install` installs, and the Debian package, the NuGet package and the tar archive,
# which the target `packages` makes from that.
set(docs share/doc/ilc)
configure_file(${CMAKE_SOURCE_DIR}/cmake/packages.csproj ${CMAKE_BINARY_DIR}/lib/ilc/packages.csproj COPYONLY)

set(notices "")
foreach(part notices.txt ../LICENSE ${PACK_FOLDER}/../../LICENSE.TXT ${PACK_FOLDER}/../../THIRD-PARTY-NOTICES.TXT
             engine_notices.txt)
    file(READ ${part} text)
    string(APPEND notices "${text}\n========\n\n")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/NOTICES.txt "${notices}")

if(CMAKE_CROSSCOMPILING)
    set(emulation EMULATOR=qemu-${CMAKE_SYSTEM_PROCESSOR} QEMU_LD_PREFIX=${CMAKE_SYSROOT})
endif()
add_custom_command(OUTPUT ilc.1.gz
                   COMMAND ${CMAKE_COMMAND} -E env ${emulation} ${CMAKE_CURRENT_SOURCE_DIR}/manual_page.sh $<TARGET_FILE:ilc> ilc.1
                   COMMAND gzip -9nf ilc.1 DEPENDS ilc manual_page.sh manual.h2m COMMENT "Writing the manual page" VERBATIM)
add_custom_target(installable ALL DEPENDS ilc ilc.1.gz)
add_dependencies(installable ilc_engine)

# ilc finds lib/ilc from its own path, so these two folders have the same names on every system.
install(TARGETS ilc DESTINATION bin)
install(DIRECTORY ${CMAKE_BINARY_DIR}/lib/ilc DESTINATION lib)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ilc.1.gz DESTINATION share/man/man1)
install(FILES ilc.bash DESTINATION share/bash-completion/completions RENAME ilc)
install(FILES ../LICENSE DESTINATION ${docs} RENAME copyright)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/NOTICES.txt DESTINATION ${docs})
install(DIRECTORY ../docs/ DESTINATION ${docs})

# ---- Debian. dpkg-shlibdeps adds the libraries that ilc itself loads.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The ilc authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "ahead-of-time compiler for .NET 10")
set(CPACK_PACKAGE_DESCRIPTION "Compiles a .NET program to a native executable or library that runs without .NET.")
set(CPACK_RESOURCE_FILE_LICENSE ${CMAKE_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS lld-22)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "dotnet-sdk-10.0, libc6-dev, graphviz, gdb")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)

# ---- For any Linux. The archive and the NuGet package hold the same folder.
set(archive_name ilc-${PROJECT_VERSION}-linux-${PROCESSOR})
set(portable ${CMAKE_CURRENT_BINARY_DIR}/${archive_name})
add_custom_target(portable
                  COMMAND ${CMAKE_COMMAND} -E rm -rf ${portable}
                  COMMAND ${CMAKE_COMMAND} --install ${CMAKE_BINARY_DIR} --prefix ${portable} --strip
                  COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} NM=${CMAKE_NM} READELF=${CMAKE_READELF}
                          ${CMAKE_CURRENT_SOURCE_DIR}/make_portable.sh ${portable} ${LLVM_FOLDER} ${loader_of_${PROCESSOR}}
                  COMMAND ${CMAKE_COMMAND} -E make_directory ${CPACK_PACKAGE_DIRECTORY}
                  VERBATIM)
add_dependencies(portable installable other_targets)

add_custom_target(tar_archive COMMAND tar --create --gzip --owner=0 --group=0 --sort=name
                                      --file ${CPACK_PACKAGE_DIRECTORY}/${archive_name}.tar.gz ${archive_name} VERBATIM)
add_dependencies(tar_archive portable)

configure_file(nuget/Ilc.Compiler.nuspec Ilc.Compiler.nuspec @ONLY)
add_custom_target(nuget_package COMMAND ${DOTNET} pack Ilc.Compiler.nuspec --output ${CPACK_PACKAGE_DIRECTORY} VERBATIM)
add_dependencies(nuget_package portable)

add_custom_target(debian_package COMMAND ${CMAKE_CPACK_COMMAND} WORKING_DIRECTORY ${CMAKE_BINARY_DIR} VERBATIM)
add_dependencies(debian_package installable other_targets)

add_custom_target(packages)
add_dependencies(packages debian_package nuget_package tar_archive)
