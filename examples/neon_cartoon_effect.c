/* A pipeline that forks and joins: soft colours, less their own edges, have black outlines. */
#include "utils/harness/pipeline.h"

static ac_status draw_cartoon(pipeline *steps, ac_tensor *photo)
{
    ac_tensor *soft = pipeline_tensor(steps), *grey = pipeline_tensor(steps);
    ac_tensor *edges = pipeline_tensor(steps), *ink = pipeline_tensor(steps);
    ac_tensor *cartoon = pipeline_tensor(steps);

    ac_color_convert_params to_grey = {.format = AC_FORMAT_U8};
    ac_color_convert_params to_color = {.format = AC_FORMAT_RGB888};
    ac_canny_edge_params canny = {.lower_threshold = 50, .upper_threshold = 130};
    ac_arithmetic_params saturated = {.saturate = true};
    AC_TRY(ac_gaussian5x5_configure(photo, soft, NULL, pipeline_step(steps)));
    AC_TRY(ac_color_convert_configure(soft, grey, &to_grey, pipeline_step(steps)));
    AC_TRY(ac_canny_edge_configure(grey, edges, &canny, pipeline_step(steps)));
    AC_TRY(ac_color_convert_configure(edges, ink, &to_color, pipeline_step(steps)));
    AC_TRY(
        ac_arithmetic_subtraction_configure(soft, ink, cartoon, &saturated, pipeline_step(steps)));

    AC_TRY(pipeline_run(steps));
    return pipeline_save(steps, cartoon);
}

int main(int argc, char **argv)
{
    pipeline_example program = {"Softens a photo and inks its edges.", .work = draw_cartoon};
    return pipeline_main(argc, argv, &program);
}
