#include "harness/test.h"

#include <string.h>

TEST(names_are_escaped_for_the_terminal_and_for_json)
{
    static const char *const cases[][3] = {
        {"", "", "\"\""},
        {"a\"b\\%s", "a\"b\\%s", "\"a\\\"b\\\\%s\""},
        {"\x1b[m\n\x7f", "\\x1b[m\\x0a\\x7f", "\"\\u001b[m\\u000a\\u007f\""},
        {"é猫🙂", "é猫🙂", "\"é猫🙂\""},
        {"\xc2\x9b", "\\xc2\\x9b", "\"\\u009b\""},          /* starts a sequence too */
        {"\xe2\x80\xa8", "\\xe2\\x80\\xa8", "\"\\u2028\""}, /* ends a line */
        {"\xc0\xa2", "\\xc0\\xa2", "\"\\ufffd\\ufffd\""},   /* an overlong quote */
        {"\xed\xa0\x80", "\\xed\\xa0\\x80", "\"\\ufffd\\ufffd\\ufffd\""}, /* a surrogate */
        {"x\xe7\x8c", "x\\xe7\\x8c", "\"x\\ufffd\\ufffd\""},              /* cut short */
    };
    for (int i = 0; i < COUNT(cases); i++) {
        char text[64];
        CHECK_EQUAL(ac_print_text(ac_to_buffer(text, sizeof text), cases[i][0]),
                    strlen(cases[i][1]));
        CHECK_TEXT(text, cases[i][1]);
        ac_print_json_string(ac_to_buffer(text, sizeof text), cases[i][0]);
        CHECK_TEXT(text, cases[i][2]);
    }
}
