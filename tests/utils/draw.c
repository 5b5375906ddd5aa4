#include "support.h"

#include <math.h>
#include <string.h>

enum { SIDE = 7 };

static const ac_pen thin = {'#', '#', '#', 0}, thick = {'#', '#', '#', 2};

/* A view whose parent has a frame of one pixel, to show any stray write. */
static ac_tensor *framed(char **memory)
{
    *memory = memset(test_allocate((SIDE + 2) * (SIDE + 2)), '.', (SIDE + 2) * (SIDE + 2));
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, SIDE + 2, SIDE + 2);
    ac_tensor *parent, *view;
    CHECK_OK(ac_tensor_wrap(test_context(), &info, *memory, (SIDE + 2) * (SIDE + 2), &parent));
    CHECK_OK(ac_tensor_view(test_keep(parent), AC_LIST(1, 1), AC_LIST(SIDE, SIDE), &view));
    return test_keep(view);
}

static void check_rows(const char *memory, const char *const rows[SIDE])
{
    for (int y = -1; y <= SIDE; y++) {
        test_note("row %d", y);
        CHECK_TEXT(test_format("%.*s", SIDE + 2, memory + (y + 1) * (SIDE + 2)),
                   test_format(".%s.", y >= 0 && y < SIDE ? rows[y] : "......."));
    }
}

TEST(rectangles_are_clipped)
{
    char *memory;
    ac_tensor *image = framed(&memory);
    CHECK_OK(ac_draw_rectangle(image, (ac_rectangle){-2, -2, 4, 5}, thin));
    CHECK_OK(ac_draw_rectangle(image, (ac_rectangle){3, 3, INT64_MAX, INT64_MAX}, thick));
    CHECK_OK(ac_draw_rectangle(image, (ac_rectangle){4, 0, 3, 1}, thick));
    CHECK_OK(ac_draw_rectangle(image, (ac_rectangle){0, 4, 0, 3}, thin));
    CHECK_OK(ac_draw_rectangle(image, (ac_rectangle){INT64_MIN, 0, 5, 5}, thin));
    check_rows(memory, (const char *[]){
                           ".#..###", //
                           ".#.....", //
                           "##.....", //
                           "...####", //
                           "...####", //
                           "...##..", //
                           "...##..", //
                       });
    CHECK_ERROR(ac_draw_rectangle(image, (ac_rectangle){0, 0, -1, 1}, thin), AC_ERROR_INVALID,
                "-1");
}

TEST(points_and_arrows)
{
    char *memory;
    ac_tensor *image = framed(&memory);
    CHECK_OK(ac_draw_point(image, 5.6f, 0.4f, thin));
    CHECK_OK(ac_draw_point(image, 6, 6, (ac_pen){'#', '#', '#', 3}));
    CHECK_OK(ac_draw_point(image, 1e30f, -1e30f, thin));
    CHECK_OK(ac_draw_arrow(image, 0, 2, 4, 2, thin));
    CHECK_OK(ac_draw_arrow(image, 1, 1e30f, 1, 1e9f, thin));
    CHECK_OK(ac_draw_arrow(image, 0, 5, -1e6f, 1e6f, thin));
    check_rows(memory, (const char *[]){
                           "......#", //
                           "...#...", //
                           "#####..", //
                           "...#...", //
                           ".......", //
                           "#....##", //
                           ".....##", //
                       });
    CHECK_ERROR(ac_draw_arrow(image, 0, 0, NAN, 0, thin), AC_ERROR_INVALID, "not finite");
}

TEST(colours_on_a_padded_image)
{
    char memory[] = "................................";
    ac_tensor_info info = ac_image_info(AC_FORMAT_RGB888, 2, 2);
    info.padding = (ac_padding){.left = 1, .right = 2};
    ac_tensor *image;
    CHECK_OK(ac_tensor_wrap(test_context(), &info, memory, sizeof memory, &image));
    CHECK_OK(ac_draw_rectangle(test_keep(image), (ac_rectangle){1, 0, 9, 9},
                               (ac_pen){'r', 'g', 'b', 1}));
    CHECK_TEXT(memory, "......rgb............rgb........");
}
