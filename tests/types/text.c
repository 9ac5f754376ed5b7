// Conversions between the UTF-8 of names and the UTF-16 of strings.
#include "support/text.h"

#include "tests/unit.h"

static const char every_length[] = "a\u00E9\u20AC\U0001F600";
static const uint16_t every_length_units[] = {'a', 0xE9, 0x20AC, 0xD83D, 0xDE00};

TEST(utf8_becomes_utf16) {
    uint16_t units[sizeof every_length];
    assert_int_equal(utf16_from_utf8(units, every_length, strlen(every_length)), COUNT_OF(every_length_units));
    assert_memory_equal(units, every_length_units, sizeof every_length_units);
}

// A stray continuation, an overlong form, a surrogate, and a character that breaks off.
TEST(invalid_utf8_is_left_out) {
    static const char text[] = "w\x80x\xC0\xAFy\xED\xA0\x80z\xE2\x82";
    uint16_t units[sizeof text];
    assert_int_equal(utf16_from_utf8(units, text, strlen(text)), 4);
    assert_memory_equal(units, u"wxyz", 4 * sizeof *units);
}

TEST(utf16_at_an_odd_address_becomes_utf8) {
    _Alignas(uint16_t) uint8_t bytes[1 + sizeof every_length_units];
    memcpy(bytes + 1, every_length_units, sizeof every_length_units);
    Text text = {0};
    text_add_utf16(&text, bytes + 1, sizeof every_length_units);
    assert_string_equal(text.items, every_length);
    vec_free(&text);
}

TEST(lone_surrogates_are_left_out) {
    static const uint16_t units[] = {0xDE00, 'a', 0xD83D, 'b', 0xD83D};
    Text text = {0};
    text_add_utf16(&text, (const uint8_t *)units, sizeof units);
    assert_string_equal(text.items, "ab");
    vec_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(utf8_becomes_utf16), cmocka_unit_test(invalid_utf8_is_left_out),
                                       cmocka_unit_test(utf16_at_an_odd_address_becomes_utf8),
                                       cmocka_unit_test(lone_surrogates_are_left_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
