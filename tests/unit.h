// cmocka, after the headers that it needs.
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// cmocka's own returns, as far as the static analyzer can tell.
#undef assert_non_null
#define assert_non_null(pointer) ((pointer) ? (void)0 : (_fail(__FILE__, __LINE__), __builtin_trap()))

#define TEST(name) static void name(__attribute__((unused)) void **state)

#endif
