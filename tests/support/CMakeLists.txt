add_executable(test_support_keys keys.c)
target_link_libraries(test_support_keys PRIVATE support PkgConfig::CMOCKA)
add_test(NAME support/keys COMMAND test_support_keys)
