# These run the generator's code from memory, and link nothing of LLVM's.
add_library(test_quick_loader OBJECT loader.c ${PROCESSOR}/processor.c)
target_link_libraries(test_quick_loader PUBLIC quick PkgConfig::CMOCKA)
foreach(name random operations promises)
    add_executable(test_quick_${name} ${name}.c)
    target_link_libraries(test_quick_${name} PRIVATE test_quick_loader)
    # That check reads the bytes before a function, which the generator's code does not have.
    target_compile_options(test_quick_${name} PRIVATE -fno-sanitize=function)
    add_test(NAME quick/${name} COMMAND test_quick_${name})
    # Under the emulator, the processor has none of the extensions.
    set_property(TEST quick/${name} PROPERTY ENVIRONMENT QEMU_CPU=cortex-a53)
endforeach()
target_sources(test_quick_random PRIVATE ../ir/generator.c ../ir/machine.c)
# An error that interrupts work leaves its scratch memory.
set_property(TEST quick/promises APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

if(ILC_LIBRARIES_FOR)
    return()
endif()

# These link programs in which its code meets LLVM's.
foreach(name signatures intrinsics)
    add_executable(test_quick_${name} ${name}.c)
    target_link_libraries(test_quick_${name} PRIVATE test_codegen_program)
    add_test_for_both(quick ${name})
endforeach()

find_program(LLVM_MC llvm-mc-22 REQUIRED)
add_executable(test_quick_ordering ordering.c)
target_link_libraries(test_quick_ordering PRIVATE test_codegen_program)
target_compile_definitions(test_quick_ordering PRIVATE LLVM_MC="${LLVM_MC}")
add_test(NAME quick/ordering COMMAND test_quick_ordering)
