# Each GROUP/NAME.cs or GROUP/NAME.il is compiled by ilc, run, and compared with GROUP/NAME.expected.
# `./dev expect FILE` writes the expected file, from the JIT.

# The variants that each group runs in. A group that is not listed runs in `default` alone.
set(variants_of_core     default O0 O3 stress)
set(variants_of_headline default O0 Os)
set(variants_of_il       default O0)

# A variant gives ilc flags, or else runs the default variant's executable again with an environment.
set(flags_of_default "")
set(flags_of_O0 -O0 --verify-ir)
set(flags_of_Os -Os)
set(flags_of_O3 -O3 --cpu native --verify-ir)
set(environment_of_stress ILC_GC_STRESS=5000)

function(add_program_test program variant)
    set(test programs/${program}/${variant})
    set(built ${CMAKE_CURRENT_BINARY_DIR}/${program}/)
    cmake_path(GET program FILENAME name)
    set(check ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${CMAKE_CURRENT_SOURCE_DIR}/${program}.expected)
    if(DEFINED environment_of_${variant})
        add_test(NAME ${test} COMMAND ${check} ${built}default/${name})
        set_tests_properties(${test} PROPERTIES FIXTURES_REQUIRED programs/${program}/default)
    else()
        add_test(NAME ${test}
                 COMMAND ${check} ${built}${variant}/${name} ${ILC} ${built}${name}.dll ${flags_of_${variant}})
        set_tests_properties(${test} PROPERTIES FIXTURES_SETUP ${test})
    endif()
    set_property(TEST ${test} PROPERTY ENVIRONMENT ${ILC_ENVIRONMENT} ${environment_of_${variant}})
    set_property(TEST ${test} PROPERTY TIMEOUT 300)
endfunction()

file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.cs */*.il)
foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH group)
    cmake_path(GET source STEM LAST_ONLY name)
    # Each has a folder of its own, since ilc sees every assembly beside its input.
    set(assembly ${CMAKE_CURRENT_BINARY_DIR}/${group}/${name}/${name}.dll)
    if(source MATCHES "\\.il$")
        add_il_assembly(${assembly} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
    else()
        add_csharp_assembly(${assembly} ${CMAKE_CURRENT_SOURCE_DIR}/${source} -nullable:annotations -warn:0)
    endif()
    add_runtime_config(${assembly})
    list(APPEND assemblies ${assembly})

    if(NOT DEFINED variants_of_${group})
        set(variants_of_${group} default)
    endif()
    foreach(variant IN LISTS variants_of_${group})
        add_program_test(${group}/${name} ${variant})
    endforeach()
endforeach()
add_custom_target(test_programs ALL DEPENDS ${assemblies})
