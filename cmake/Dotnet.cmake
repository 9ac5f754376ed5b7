# Finds the .NET SDK, restores the class library, and runs the C# compiler without MSBuild.
#
#   DOTNET            the `dotnet` command
#   CSC               the C# compiler, as a command line
#   ILASM             the IL assembler, once add_il_assembly has been called
#   NUGET_FOLDER      where restored packages lie
#   PACK_VERSION      the class library's version
#   PACK_FOLDER       its runtimes/linux-x64 folder
#   SDK_REFERENCES    a response file that references the framework, as a project does

find_program(DOTNET dotnet REQUIRED)

# Restores a project of this folder in the build folder. Caches its MSBuild properties NAME... as MSBUILD_NAME.
function(dotnet_restore project)
    set(folder ${CMAKE_BINARY_DIR}/dotnet/${project})
    # global.json chooses the newest .NET 10 SDK, even where a later major version is installed.
    file(COPY ${CMAKE_SOURCE_DIR}/cmake/${project}.csproj ${CMAKE_SOURCE_DIR}/cmake/global.json DESTINATION ${folder})
    message(STATUS "Restoring ${project}.csproj")
    execute_process(COMMAND ${DOTNET} restore --disable-build-servers WORKING_DIRECTORY ${folder}
                    OUTPUT_VARIABLE log ERROR_VARIABLE log RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "dotnet restore failed; it needs the .NET 10 SDK and a package source:\n${log}")
    endif()
    list(TRANSFORM ARGN PREPEND -getProperty: OUTPUT_VARIABLE queries)
    if(queries)
        execute_process(COMMAND ${DOTNET} msbuild -nologo -nodeReuse:false ${queries} WORKING_DIRECTORY ${folder}
                        OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
    endif()
    foreach(name IN LISTS ARGN)
        string(JSON value GET "${answer}" Properties ${name})
        set(MSBUILD_${name} "${value}" CACHE INTERNAL "")
    endforeach()
endfunction()

macro(dotnet_name_folders)
    set(PACK_VERSION ${MSBUILD_BundledNETCoreAppPackageVersion})
    cmake_path(SET NUGET_FOLDER NORMALIZE "${MSBUILD_NuGetPackageRoot}/")
    set(PACK_FOLDER ${NUGET_FOLDER}microsoft.netcore.app.runtime.nativeaot.linux-x64/${PACK_VERSION}/runtimes/linux-x64)
    set(CSC_ASSEMBLY ${MSBUILD_RoslynTargetsPath}/bincore/csc.dll)
endmacro()

dotnet_name_folders()
if(NOT EXISTS ${PACK_FOLDER}/native/System.Private.CoreLib.dll OR NOT EXISTS ${CSC_ASSEMBLY})
    dotnet_restore(packages BundledNETCoreAppPackageVersion NuGetPackageRoot RoslynTargetsPath NetCoreTargetingPackRoot)
    dotnet_name_folders()
endif()

# -shared keeps a compiler server between calls, which makes each several times faster. It ends by itself when idle.
set(CSC ${DOTNET} ${CSC_ASSEMBLY} -shared -keepalive:120 -nologo -noconfig -deterministic -optimize+ -unsafe
        -langversion:latest)

file(GLOB reference_folders ${MSBUILD_NetCoreTargetingPackRoot}/Microsoft.NETCore.App.Ref/10.*/ref/net10.0)
if(NOT reference_folders)
    message(FATAL_ERROR "${DOTNET} has no reference assemblies for .NET 10")
endif()
list(SORT reference_folders COMPARE NATURAL)
list(POP_BACK reference_folders reference_folder)
file(GLOB references ${reference_folder}/*.dll)
list(TRANSFORM references REPLACE "(.+)" "-r:\"\\1\"\n")
string(JOIN "" references ${references})
set(SDK_REFERENCES ${CMAKE_BINARY_DIR}/dotnet/references.rsp)
file(CONFIGURE OUTPUT ${SDK_REFERENCES} CONTENT "${references}" @ONLY)

# Gives a program the file that lets `dotnet` run it.
function(add_runtime_config assembly)
    cmake_path(REPLACE_EXTENSION assembly LAST_ONLY .runtimeconfig.json OUTPUT_VARIABLE config)
    configure_file(${CMAKE_SOURCE_DIR}/cmake/program.runtimeconfig.json ${config} COPYONLY)
endfunction()

# Compiles one C# file, as a Release build would. Further arguments go to the compiler.
function(add_csharp_assembly assembly source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${CMAKE_SOURCE_DIR} OUTPUT_VARIABLE shown)
    add_custom_command(OUTPUT ${assembly}
                       COMMAND ${CSC} @${SDK_REFERENCES} -debug:portable ${ARGN} -out:${assembly} ${source}
                       DEPENDS ${source} ${SDK_REFERENCES} COMMENT "Compiling ${shown}" VERBATIM)
endfunction()

set(ILASM ${NUGET_FOLDER}runtime.linux-x64.microsoft.netcore.ilasm/${PACK_VERSION}/runtimes/linux-x64/native/ilasm)

function(add_il_assembly assembly source)
    if(NOT EXISTS ${ILASM})
        dotnet_restore(ilasm)
    endif()
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${CMAKE_SOURCE_DIR} OUTPUT_VARIABLE shown)
    add_custom_command(OUTPUT ${assembly} COMMAND ${ILASM} -nologo -quiet -exe -det -output=${assembly} ${source}
                       DEPENDS ${source} COMMENT "Assembling ${shown}" VERBATIM)
endfunction()
