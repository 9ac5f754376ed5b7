# Each GROUP/NAME.cs or GROUP/NAME.il is compiled by ilc, run, and compared with GROUP/NAME.expected.
# `./dev expect FILE` writes the expected file, from the JIT.

# The programs that run in each variant, as regular expressions for GROUP/NAME. The whole suite must stay well under
# half an hour on two cores, so every program runs in `default`, and only some in the others.
set(variants default O0 Os O3 native sse2 plain check closed stress sanitized quick quick_half quick_native deferred
             deferred_hot deferred_half arm64 arm64_stress arm64_O0 arm64_O3 arm64_quick arm64_deferred)
set(programs_in_default   .*)
set(programs_in_O0        core/.* headline/.* il/.* language/.* reported/.* interop/.* vectors/levels)
set(programs_in_Os        headline/.*)
set(programs_in_O3        core/arithmetic_basics core/struct_copies reported/float_to_int reported/loop_alias_root optimizer/.*
                          soundness/.*)
set(programs_in_native    vectors/.* core/intrinsics library/text_encodings runtime/simd_vectors)
set(programs_in_sse2      vectors/portable core/intrinsics reported/float_to_int)
set(programs_in_plain     headline/.* language/hidden_flows language/frozen_statics)
set(programs_in_check     core/delegates_events core/linq_iterators language/hidden_flows pruning/facts_of_many_kinds
                          optimizer/lent_tasks reflection/fields_properties_events runtime/async_tasks)
set(programs_in_closed    reflection/custom_attributes)
set(programs_in_stress    core/.* optimizer/lent_tasks reported/.* runtime/.* interop/.*)
set(programs_in_sanitized headline/zoo hosting/unset_switch il/invalid il/memory language/generic_recursion)
set(programs_in_quick     core/arithmetic_basics core/intrinsics core/struct_copies exceptions/.* il/.* interop/convention
                          runtime/atomics_thread_statics soundness/fields_are_written_whole soundness/null_refs_in_order)
set(programs_in_quick_half core/collections_sort core/try_finally_flow exceptions/nested_throws interop/callbacks runtime/interior_pointers
                          soundness/derived_pointers soundness/ref_outside_its_array vectors/levels)
set(programs_in_quick_native vectors/.*)
set(programs_in_deferred  core/.* engine/late_types exceptions/.* headline/.* il/.* interop/.* language/.* reported/.*
                          optimizer/lent_tasks runtime/async_tasks runtime/atomics_thread_statics runtime/finalizers_resurrection
                          runtime/gc_class runtime/out_of_memory runtime/threads_and_locks soundness/collect_during_recursion
                          vectors/portable)
set(programs_in_deferred_hot ${programs_in_deferred})
set(programs_in_deferred_half core/delegates_events core/virtual_dispatch engine/open_world exceptions/nested_throws interop/callbacks
                          language/exception_filters language/frozen_statics language/generic_virtual_methods
                          language/type_initializers language/variance_casts runtime/atomics_thread_statics
                          vectors/levels)
set(programs_in_arm64     core/.* exceptions/.* il/.* language/exception_filters language/type_initializers reported/.*
                          optimizer/faulting_checks runtime/async_tasks runtime/atomics_thread_statics runtime/threads_and_locks
                          soundness/derived_pointers soundness/null_refs_in_order vectors/portable
                          interop/callbacks interop/convention interop/conversions)
set(programs_in_arm64_stress core/collections_sort exceptions/nested_throws runtime/async_tasks soundness/derived_pointers)
set(programs_in_arm64_O0  core/struct_copies il/calls language/exception_filters)
set(programs_in_arm64_O3  core/arithmetic_basics optimizer/faulting_checks soundness/null_refs_in_order)
set(programs_in_arm64_quick core/arithmetic_basics core/struct_copies il/.* runtime/atomics_thread_statics vectors/portable
                          interop/convention)
set(programs_in_arm64_deferred core/virtual_dispatch engine/emit_methods exceptions/nested_throws language/exception_filters)
# This one expects what the processor has, not what --cpu says.
set(programs_not_in_native vectors/levels)
set(programs_not_in_quick_native vectors/levels)
# Where no --cpu is given, these also run on x86-64-v2 without and with AES, and on x86-64-v3 without it.
set(programs_emulated vectors/.* engine/processor_levels core/intrinsics library/text_encodings runtime/simd_vectors)
set(emulated_cpus "Nehalem Westmere Haswell,-aes,-pclmulqdq")
# The emulator starts far sooner if the heap reserves fewer addresses.
set(arm64_launcher "prlimit --as=8000000000 qemu-aarch64")
# What these print depends on when collections happen.
set(programs_not_in_stress runtime/gc_notifications runtime/thread_services)

# A variant gives ilc flags, and may name another build of ilc or an environment. One that has only an environment runs
# the executable of its base again, or else the default one.
set(flags_of_O0 -O0 --verify-ir)
set(flags_of_Os -Os)
set(flags_of_O3 -O3 --cpu native --verify-ir)
set(flags_of_native --cpu native --verify-ir)
set(flags_of_sse2 --cpu x86-64)
set(flags_of_plain --analysis plain)
set(flags_of_check --analysis check --verify-ir)
set(flags_of_closed --dynamic none)
set(flags_of_sanitized --no-cache --map /dev/null --dot /dev/null --report /dev/null)
set(flags_of_quick --quick all)
set(flags_of_quick_half --quick half)
set(flags_of_quick_native --quick all --cpu native)
set(flags_of_deferred --defer all)
set(flags_of_deferred_half --defer half --verify-ir)
set(flags_of_arm64 --target linux-arm64)
set(flags_of_arm64_O0 ${flags_of_arm64} -O0)
set(flags_of_arm64_O3 ${flags_of_arm64} -O3 --cpu neoverse-n1)
set(flags_of_arm64_quick ${flags_of_arm64} --quick all)
set(flags_of_arm64_deferred ${flags_of_arm64} --defer half)
set(base_of_arm64_stress arm64)
set(environment_of_arm64_stress ILC_GC_STRESS=5000)
set(compiler_of_sanitized ${CMAKE_BINARY_DIR}/sanitized/bin/ilc)
set(environment_of_native NEEDS_AVX2=1)
set(environment_of_stress ILC_GC_STRESS=5000)
set(environment_of_quick_half ILC_GC_STRESS=5000)
set(base_of_deferred_hot deferred)
set(environment_of_deferred_hot ILC_ENGINE_HOT=1)
set(environment_of_deferred_half ILC_GC_STRESS=5000)
set(environment_of_quick_native NEEDS_AVX2=1)

# The engine has no sanitizers in any build, so this one borrows it.
add_test(NAME build/sanitized
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_SOURCE_DIR} ${CMAKE_BINARY_DIR}/sanitized
                 --build-generator ${CMAKE_GENERATOR} --build-target ilc --build-noclean
                 --build-options -DILC_SANITIZE=ON -DDOTNET=${DOTNET} "-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O1 -g"
                 --test-command ${CMAKE_COMMAND} -E copy ${LIBRARY_FOLDER}/libilc_engine.a
                                ${CMAKE_BINARY_DIR}/sanitized/lib/ilc/linux-${PROCESSOR})
set_tests_properties(build/sanitized PROPERTIES FIXTURES_SETUP build/sanitized RUN_SERIAL ON TIMEOUT 900)

# The C side of the programs in interop/. It is loaded by programs that have no sanitizers.
add_library(peer SHARED interop/peer.c)
set_target_properties(peer PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;-Werror" LINK_OPTIONS ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/native)
add_custom_command(OUTPUT native/arm64/libpeer.so DEPENDS interop/peer.c
                   COMMAND ${CMAKE_COMMAND} -E make_directory native/arm64
                   COMMAND ${CMAKE_C_COMPILER} --target=aarch64-linux-gnu -fuse-ld=lld -O2 -shared -fPIC
                           -o native/arm64/libpeer.so ${CMAKE_CURRENT_SOURCE_DIR}/interop/peer.c VERBATIM)
add_custom_target(arm64_peer ALL DEPENDS native/arm64/libpeer.so)
# The loader passes over a library for another processor.
set(library_path LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/native:${CMAKE_CURRENT_BINARY_DIR}/native/arm64)

function(add_program_test program variant)
    set(test programs/${program}/${variant})
    set(built ${CMAKE_CURRENT_BINARY_DIR}/${program}/)
    cmake_path(GET program FILENAME name)
    set(check ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${CMAKE_CURRENT_SOURCE_DIR}/${program}.expected)
    set(executable ${built}${variant}/${name})
    set(arguments ${built}${name}.dll ${flags_of_${variant}})
    if(program MATCHES ^engine/)
        list(APPEND arguments --dynamic code)
    endif()
    if(DEFINED environment_of_${variant} AND NOT DEFINED flags_of_${variant})
        set(base default)
        if(DEFINED base_of_${variant})
            set(base ${base_of_${variant}})
        endif()
        add_test(NAME ${test} COMMAND ${check} ${built}${base}/${name})
        set_tests_properties(${test} PROPERTIES FIXTURES_REQUIRED programs/${program}/${base})
    elseif(DEFINED compiler_of_${variant})
        add_test(NAME ${test} COMMAND ${check} ${executable} ${compiler_of_${variant}} ${arguments})
        set_tests_properties(${test} PROPERTIES FIXTURES_REQUIRED build/${variant})
    else()
        add_test(NAME ${test} COMMAND ${check} ${executable} ${ILC} ${arguments})
        set_tests_properties(${test} PROPERTIES FIXTURES_SETUP ${test})
    endif()
    set_property(TEST ${test} PROPERTY ENVIRONMENT ${ILC_ENVIRONMENT} ${library_path} ${environment_of_${variant}})
    list(JOIN programs_emulated | emulated)
    if(variant MATCHES ^arm64)
        set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT "LAUNCHER=${arm64_launcher}" QEMU_LD_PREFIX=${debian_root_of_arm64})
    elseif(program MATCHES "^(${emulated})$" AND NOT --cpu IN_LIST arguments AND NOT variant STREQUAL stress)
        set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT "EMULATED_CPUS=${emulated_cpus}")
    endif()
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

    foreach(variant IN LISTS variants)
        list(JOIN programs_in_${variant} | pattern)
        if("${group}/${name}" MATCHES "^(${pattern})$" AND NOT "${group}/${name}" IN_LIST programs_not_in_${variant})
            add_program_test(${group}/${name} ${variant})
        endif()
    endforeach()
    if(group STREQUAL pruning)
        add_test(NAME programs/pruning/${name}/literals
                 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/literals.sh ${CMAKE_CURRENT_SOURCE_DIR}/${source}
                         ${CMAKE_CURRENT_BINARY_DIR}/pruning/${name}/default/${name})
        set_tests_properties(programs/pruning/${name}/literals
                             PROPERTIES FIXTURES_REQUIRED programs/pruning/${name}/default)
    endif()
endforeach()

# A program that is renamed must not drop out of a variant unseen.
foreach(variant IN LISTS variants)
    foreach(pattern IN LISTS programs_in_${variant})
        if(NOT ";${sources};" MATCHES ";${pattern}\\.(cs|il);")
            message(FATAL_ERROR "programs_in_${variant} has ${pattern}, which matches no program")
        endif()
    endforeach()
endforeach()
add_custom_target(test_programs ALL DEPENDS ${assemblies})
