# Ilc.Support.dll reaches into the class library, so it is compiled against copies in which everything is public.
set(publicize ${CMAKE_CURRENT_BINARY_DIR}/Publicize.dll)
add_csharp_assembly(${publicize} ${CMAKE_CURRENT_SOURCE_DIR}/tools/Publicize.cs -nullable:enable -warnaserror)
add_runtime_config(${publicize})

function(add_public_copy variable assembly)
    cmake_path(GET assembly FILENAME name)
    set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name})
    add_custom_command(OUTPUT ${copy} COMMAND ${DOTNET} ${publicize} ${assembly} ${copy}
                       DEPENDS ${publicize} ${assembly} COMMENT "Making a public copy of ${name}" VERBATIM)
    set(${variable} ${copy} PARENT_SCOPE)
endfunction()
add_public_copy(public_corelib ${PACK_FOLDER}/native/System.Private.CoreLib.dll)
add_public_copy(public_console ${PACK_FOLDER}/lib/net10.0/System.Console.dll)
add_public_copy(public_version_info ${PACK_FOLDER}/lib/net10.0/System.Diagnostics.FileVersionInfo.dll)
add_public_copy(public_meters ${PACK_FOLDER}/lib/net10.0/System.Diagnostics.DiagnosticSource.dll)
set(facade ${PACK_FOLDER}/lib/net10.0/System.Runtime.dll) # through which those name CoreLib's types

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cs)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/tools/Publicize.cs)
include(Engine/Modules/Columns.cmake)
write_columns(${PROJECT_SOURCE_DIR}/ilc/front/metadata/tables.h ${CMAKE_CURRENT_BINARY_DIR}/Columns.cs)
list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/Columns.cs)
set(support_assembly ${CMAKE_BINARY_DIR}/lib/ilc/Ilc.Support.dll)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/lib/ilc)
# Warning 2008 is "no source files".
add_custom_command(OUTPUT ${support_assembly}
                   COMMAND ${CSC} -target:library -nostdlib -nullable:enable -warnaserror -nowarn:2008
                           -r:${public_corelib} -r:console=${public_console} -r:facade=${facade}
                           -r:json=${PACK_FOLDER}/lib/net10.0/System.Text.Json.dll -r:json=${PACK_FOLDER}/lib/net10.0/System.Memory.dll
                           -r:version_info=${public_version_info} -r:meters=${public_meters}
                           -out:${support_assembly} ${sources}
                   DEPENDS ${public_corelib} ${public_console} ${public_version_info} ${public_meters} ${sources}
                   COMMENT "Compiling Ilc.Support.dll" VERBATIM)
add_custom_target(ilc_support ALL DEPENDS ${support_assembly})
