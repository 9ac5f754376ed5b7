# Microsoft's tools, from NuGet, against compiled programs that the tests start.
set(here ${CMAKE_CURRENT_BINARY_DIR})
add_csharp_assembly(${here}/traced.dll ${CMAKE_CURRENT_SOURCE_DIR}/traced.cs)
add_csharp_assembly(${here}/emitting.dll ${CMAKE_CURRENT_SOURCE_DIR}/traced.cs -define:ENGINE)
add_custom_target(test_diagnostics ALL DEPENDS ${here}/traced.dll ${here}/emitting.dll)
foreach(name traced emitting read_trace)
    add_runtime_config(${here}/${name}.dll)
endforeach()

add_test(NAME diagnostics/prepare
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prepare.sh ${ILC} ${DOTNET} ${CSC} @${SDK_REFERENCES})
set_tests_properties(diagnostics/prepare PROPERTIES FIXTURES_SETUP diagnostics ENVIRONMENT "${ILC_ENVIRONMENT}")
foreach(topic tools socket)
    add_test(NAME diagnostics/${topic} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
    set_tests_properties(diagnostics/${topic} PROPERTIES FIXTURES_REQUIRED diagnostics ENVIRONMENT DOTNET=${DOTNET}
                         TIMEOUT 600)
endforeach()
