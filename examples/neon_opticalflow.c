/* Finds corners in one frame, and follows them into the next with pyramidal Lucas-Kanade. */
#include "utils/harness/pipeline.h"

enum { CAPACITY = 300 };

static const char *next_path;

static ac_status get_next_frame(pipeline *steps, ac_tensor *first, ac_tensor **next)
{
    if (next_path) {
        AC_TRY(ac_image_load(ac_tensor_context(first), next_path, NULL, next));
        pipeline_keep(steps, *next);
        return AC_OK;
    }
    puts("Without --next, the second frame is the first, moved 12 pixels right and 5 down.");
    const float shift[2][3] = {{1, 0, -12}, {0, 1, -5}};
    ac_tensor_info info = ac_array_info(AC_TYPE_F32, AC_LIST(2, 3));
    ac_tensor *matrix;
    AC_TRY(pipeline_create(steps, &info, &matrix));
    AC_TRY(ac_tensor_write(matrix, shift, sizeof shift));
    *next = pipeline_tensor(steps);
    return ac_warp_affine_configure(first, matrix, *next, NULL, pipeline_step(steps));
}

static ac_status add_pyramid(pipeline *steps, ac_tensor *frame, ac_pyramid **pyramid)
{
    const int64_t *size = ac_tensor_get_info(frame)->shape;
    ac_pyramid_info info = {.levels = 4, .base = ac_image_info(AC_FORMAT_U8, size[0], size[1])};
    AC_TRY(pipeline_pyramid(steps, &info, pyramid));

    ac_tensor *grey = ac_pyramid_level(*pyramid, 0); /* written in place, which spares a copy */
    AC_TRY(ac_color_convert_configure(frame, grey, NULL, pipeline_step(steps)));
    return ac_gaussian_pyramid_half_configure(grey, *pyramid, NULL, pipeline_step(steps));
}

static ac_status draw_motion(ac_tensor *frame, ac_tensor *corners, ac_tensor *tracked,
                             ac_tensor *status)
{
    struct {
        float x, y, strength;
    } from[CAPACITY], to[CAPACITY];
    uint8_t is_found[CAPACITY]; /* 0 beyond the count, too */
    AC_TRY(ac_tensor_read(corners, from, sizeof from));
    AC_TRY(ac_tensor_read(tracked, to, sizeof to));
    AC_TRY(ac_tensor_read(status, is_found, sizeof is_found));

    int found = 0;
    double right = 0, down = 0;
    for (int i = 0; i < CAPACITY; i++) {
        if (!is_found[i])
            continue;
        AC_TRY(
            ac_draw_arrow(frame, from[i].x, from[i].y, to[i].x, to[i].y, (ac_pen){.green = 255}));
        AC_TRY(ac_draw_point(frame, from[i].x, from[i].y, (ac_pen){.red = 255, .thickness = 3}));
        found++;
        right += to[i].x - from[i].x;
        down += to[i].y - from[i].y;
    }
    printf("Followed %d corners.\n", found);
    if (found)
        printf("Their mean motion is %.2f right and %.2f down.\n", right / found, down / found);
    return AC_OK;
}

static ac_status track(pipeline *steps, ac_tensor *first)
{
    ac_tensor *second;
    ac_pyramid *previous, *next;
    AC_TRY(get_next_frame(steps, first, &second));
    AC_TRY(add_pyramid(steps, first, &previous));
    AC_TRY(add_pyramid(steps, second, &next));

    ac_tensor *corners = pipeline_tensor(steps), *count = pipeline_tensor(steps);
    ac_tensor *tracked = pipeline_tensor(steps), *status = pipeline_tensor(steps);
    ac_harris_corners_params harris = {.quality = 0.002f, .min_distance = 10, .capacity = CAPACITY};
    AC_TRY(ac_harris_corners_configure(ac_pyramid_level(previous, 0), corners, count, &harris,
                                       pipeline_step(steps)));
    AC_TRY(ac_optical_flow_configure(previous, next, corners, count, NULL, tracked, status, NULL,
                                     pipeline_step(steps)));

    AC_TRY(pipeline_run(steps));
    AC_TRY(draw_motion(first, corners, tracked, status));
    return pipeline_save(steps, first);
}

int main(int argc, char **argv)
{
    const ac_option options[] = {
        {"next", "FILE", "the second frame; a shifted copy by default", .text = &next_path},
        {0},
    };
    pipeline_example program = {"Draws how corners move between two frames.", track,
                                .options = options};
    return pipeline_main(argc, argv, &program);
}
