# Ilc.Support.dll reaches into CoreLib's internals, so it is compiled against a copy in which everything is public.
set(publicize ${CMAKE_CURRENT_BINARY_DIR}/Publicize.dll)
add_csharp_assembly(${publicize} ${CMAKE_CURRENT_SOURCE_DIR}/tools/Publicize.cs -nullable:enable -warnaserror)
add_runtime_config(${publicize})

set(corelib ${PACK_FOLDER}/native/System.Private.CoreLib.dll)
set(public_corelib ${CMAKE_CURRENT_BINARY_DIR}/System.Private.CoreLib.dll)
add_custom_command(OUTPUT ${public_corelib} COMMAND ${DOTNET} ${publicize} ${corelib} ${public_corelib}
                   DEPENDS ${publicize} ${corelib} COMMENT "Making a public copy of CoreLib" VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cs)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/tools/Publicize.cs)
set(support_assembly ${CMAKE_BINARY_DIR}/lib/ilc/Ilc.Support.dll)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/lib/ilc)
# Warning 2008 is "no source files".
add_custom_command(OUTPUT ${support_assembly}
                   COMMAND ${CSC} -target:library -nostdlib -nullable:enable -warnaserror -nowarn:2008
                           -r:${public_corelib} -out:${support_assembly} ${sources}
                   DEPENDS ${public_corelib} ${sources} COMMENT "Compiling Ilc.Support.dll" VERBATIM)
add_custom_target(ilc_support ALL DEPENDS ${support_assembly})
