# What `cmake --install` installs, and the Debian and NuGet packages, which the target `packages` makes from that.
set(docs share/doc/ilc)
configure_file(${CMAKE_SOURCE_DIR}/cmake/packages.csproj ${CMAKE_BINARY_DIR}/lib/ilc/packages.csproj COPYONLY)

set(notices "")
foreach(part notices.txt ../LICENSE ${PACK_FOLDER}/../../LICENSE.TXT ${PACK_FOLDER}/../../THIRD-PARTY-NOTICES.TXT
             engine_notices.txt)
    file(READ ${part} text)
    string(APPEND notices "${text}\n========\n\n")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/NOTICES.txt "${notices}")

add_custom_command(OUTPUT ilc.1.gz COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual_page.sh $<TARGET_FILE:ilc> ilc.1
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
set(CPACK_DEBIAN_PACKAGE_DEPENDS "lld-22, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "dotnet-sdk-10.0, libc6-dev-arm64-cross, graphviz, gdb")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)

# ---- NuGet
set(nuget ${CMAKE_CURRENT_BINARY_DIR}/nuget)
configure_file(nuget/Ilc.Compiler.nuspec ${nuget}/Ilc.Compiler.nuspec @ONLY)
add_custom_target(nuget_package
                  COMMAND ${CMAKE_COMMAND} -E rm -rf ${nuget}/tools
                  COMMAND ${CMAKE_COMMAND} --install ${CMAKE_BINARY_DIR} --prefix ${nuget}/tools --strip
                  COMMAND ${DOTNET} pack ${nuget}/Ilc.Compiler.nuspec --output ${CPACK_PACKAGE_DIRECTORY}
                  VERBATIM)
add_dependencies(nuget_package installable)

add_custom_target(packages COMMAND ${CMAKE_CPACK_COMMAND} WORKING_DIRECTORY ${CMAKE_BINARY_DIR} VERBATIM)
add_dependencies(packages nuget_package)
