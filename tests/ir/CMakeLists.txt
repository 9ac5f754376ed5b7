add_executable(test_ir_random random.c generator.c machine.c)
target_link_libraries(test_ir_random PRIVATE ir PkgConfig::CMOCKA)
add_test(NAME ir/random COMMAND test_ir_random)

add_executable(test_ir_passes passes.c)
target_link_libraries(test_ir_passes PRIVATE ir PkgConfig::CMOCKA)
add_test(NAME ir/passes COMMAND test_ir_passes)
