# What the driver accepts and finds. What it refuses is tested through the command, in tests/command.
foreach(name options inputs outputs)
    add_executable(test_driver_${name} ${name}.c scratch.c)
    target_link_libraries(test_driver_${name} PRIVATE ilc_core PkgConfig::CMOCKA)
    add_test(NAME driver/${name} COMMAND test_driver_${name})
    set_property(TEST driver/${name} PROPERTY ENVIRONMENT NUGET_PACKAGES=${NUGET_FOLDER})
endforeach()
