add_test(NAME benchmarks/harness COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_harness.py)
set_tests_properties(benchmarks/harness PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_SOURCE_DIR}/benchmarks/harness)
