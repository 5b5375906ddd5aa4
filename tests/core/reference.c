/* The Arm Compute Library's enum numbers and pyramid sizes. The dump's tests cover its layouts. */
#include "harness/table.h"
#include "harness/test.h"

#include <stdlib.h>
#include <string.h>

TEST(enums_have_the_reference_numbers)
{
    int checked = 0;
    for (table rows = table_open("reference/enums.tsv"); table_next(&rows); checked++) {
        int value = (int)table_integer(&rows, "value");
        bool is_format = strcmp(table_text(&rows, "enum"), "Format") == 0;
        CHECK_TEXT(is_format ? ac_format_name(value) : ac_data_type_name(value),
                   table_text(&rows, "name"));
    }
    CHECK_EQUAL(checked, 36);
}

TEST(pyramid_levels_have_the_reference_sizes)
{
    int checked = 0;
    for (table rows = table_open("reference/pyramid_info.tsv"); table_next(&rows); checked++) {
        ac_pyramid_info info = {
            .levels = (int)table_integer(&rows, "num_levels"),
            .scale = strtof(table_text(&rows, "scale"), NULL),
            .base = ac_image_info(AC_FORMAT_U8, table_integer(&rows, "height"),
                                  table_integer(&rows, "width")),
        };
        CHECK_OK(ac_pyramid_info_validate(&info));
        char *heights = test_format(",%s", table_text(&rows, "level_heights"));
        char *widths = test_format(",%s", table_text(&rows, "level_widths"));
        for (int level = 0; level < info.levels; level++) {
            ac_tensor_info image = ac_pyramid_info_level(&info, level);
            CHECK_EQUAL(image.shape[0], strtoll(heights + 1, &heights, 10));
            CHECK_EQUAL(image.shape[1], strtoll(widths + 1, &widths, 10));
        }
    }
    CHECK_EQUAL(checked, 159);
}
