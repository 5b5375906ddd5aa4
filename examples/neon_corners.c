/* Canny's edges in green and Harris corners in red. A detector gives a list of fixed capacity, and
 * a count of the rows that it filled. */
#include "utils/harness/pipeline.h"

enum { CAPACITY = 200 };

static ac_status add_edges(pipeline *steps, ac_tensor *grey, ac_tensor *photo)
{
    ac_tensor *edges = pipeline_tensor(steps), *magenta = pipeline_tensor(steps);
    ac_tensor *white = pipeline_tensor(steps), *black;
    AC_TRY(pipeline_create(steps, ac_tensor_get_info(grey), &black));

    ac_canny_edge_params canny = {.lower_threshold = 70, .upper_threshold = 180};
    ac_color_convert_params to_color = {.format = AC_FORMAT_RGB888};
    AC_TRY(ac_canny_edge_configure(grey, edges, &canny, pipeline_step(steps)));
    AC_TRY(ac_color_convert_configure(edges, white, &to_color, pipeline_step(steps)));
    AC_TRY(ac_channel_combine_configure(edges, black, edges, NULL, magenta, NULL,
                                        pipeline_step(steps)));

    /* In place: the edges turn white, and then lose their red and blue. */
    AC_TRY(ac_bitwise_or_configure(photo, white, photo, pipeline_step(steps)));
    return ac_bitwise_xor_configure(photo, magenta, photo, pipeline_step(steps));
}

static ac_status draw_corners(ac_tensor *photo, ac_tensor *corners, ac_tensor *count)
{
    struct {
        float x, y, strength;
    } rows[CAPACITY];
    struct {
        int32_t stored, found;
    } counts;
    AC_TRY(ac_tensor_read(corners, rows, sizeof rows));
    AC_TRY(ac_tensor_read(count, &counts, sizeof counts));
    for (int i = 0; i < counts.stored; i++) {
        AC_TRY(ac_draw_point(photo, rows[i].x, rows[i].y, (ac_pen){255, 255, 255, .thickness = 7}));
        AC_TRY(ac_draw_point(photo, rows[i].x, rows[i].y, (ac_pen){.red = 255, .thickness = 5}));
    }
    printf("Drew %d of %d corners.\n", counts.stored, counts.found);
    return AC_OK;
}

static ac_status mark(pipeline *steps, ac_tensor *photo)
{
    ac_tensor *grey = pipeline_tensor(steps), *smooth = pipeline_tensor(steps);
    ac_tensor *corners = pipeline_tensor(steps), *count = pipeline_tensor(steps);

    ac_color_convert_params to_grey = {.format = AC_FORMAT_U8};
    ac_harris_corners_params harris = {.quality = 0.02f, .min_distance = 12, .capacity = CAPACITY};
    AC_TRY(ac_color_convert_configure(photo, grey, &to_grey, pipeline_step(steps)));
    AC_TRY(ac_gaussian5x5_configure(grey, smooth, NULL, pipeline_step(steps)));
    AC_TRY(ac_harris_corners_configure(smooth, corners, count, &harris, pipeline_step(steps)));
    AC_TRY(add_edges(steps, smooth, photo));

    AC_TRY(pipeline_run(steps));
    AC_TRY(draw_corners(photo, corners, count));
    return pipeline_save(steps, photo);
}

int main(int argc, char **argv)
{
    pipeline_example program = {"Draws a photo's edges and corners on it.", .work = mark};
    return pipeline_main(argc, argv, &program);
}
