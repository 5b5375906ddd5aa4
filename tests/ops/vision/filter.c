#include "harness/table.h"
#include "ops/vision/images.h"

#include <math.h>
#include <string.h>

SWEEP(gaussian5x5, 131, ac_gaussian5x5_configure(in[0], out[0], params, function))
{
    static const int weights[] = {1, 4, 6, 4, 1};
    ac_filter_params *params = sweep_params(s, sizeof *params);
    params->border = s->number % 4;
    params->border_value = sweep_int(s, 0, 255);
    array *src = sweep_image(s, 4);
    if (sweep_one_in(s, 10))
        sweep_fill(s, src, 255, 255);
    array *dst = sweep_output(s, src->info);
    if (params->border == AC_BORDER_UNDEFINED)
        dst->info.undefined_margin = (ac_padding){2, 2, 2, 2};

    int64_t channels = src->info.channels, width = src->info.shape[1];
    for (int64_t i = 0; i < dst->count; i++) {
        double sum = 0;
        for (int tap = 0; tap < 25; tap++)
            sum += weights[tap / 5] * weights[tap % 5] *
                   array_pixel(src, i / channels / width + tap / 5 - 2,
                               i / channels % width + tap % 5 - 2, (int)(i % channels),
                               params->border, params->border_value);
        array_set(dst, i, floor(sum / 256));
    }
    s->implementation = "stencil";
}

TEST(gaussian5x5_gives_the_reference_answers)
{
    int checked = 0;
    for (table rows = table_open("reference/vision/cases.tsv"); table_next(&rows);) {
        if (strcmp(table_text(&rows, "function"), "gaussian5x5") != 0)
            continue;
        const char *text = table_text(&rows, "parameters");
        ac_filter_params params = {case_border(text), (int)case_number(text, "value")};
        FOR_EACH_CONTEXT (context) {
            ac_tensor *src = reference_tensor(context, table_text(&rows, "inputs"));
            ac_tensor *dst = test_empty_tensor(context);
            ac_function **function = test_function();
            CHECK_OK(ac_gaussian5x5_configure(src, dst, &params, function));
            CHECK_OK(ac_function_run(*function));
            check_reference(dst, table_text(&rows, "expected"), 0);
        }
        checked++;
    }
    CHECK_EQUAL(checked, 3);
}
