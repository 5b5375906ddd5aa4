#include "harness/table.h"
#include "utils/support.h"

#include <stdlib.h>
#include <string.h>

static char printed[4096];
#define PRINTED(call, ...) (call(ac_to_buffer(printed, sizeof printed), __VA_ARGS__), printed)

static ac_list parse_list(const char *text)
{
    ac_list list = {0};
    for (char *end; *text; text = end + (*end == ','))
        list.values[list.count++] = strtoll(text, &end, 10);
    return list;
}

static int enum_number(const char *kind, const char *name)
{
    for (int number = 1; number <= AC_TYPE_BOOL; number++)
        if (strcmp(name, strcmp(kind, "format") == 0 ? ac_format_name(number)
                                                     : ac_data_type_name(number)) == 0)
            return number;
    FAIL("there is no %s %s", kind, name);
}

static void apply_padding(ac_tensor_info *info, const char *calls)
{
    char *rest = test_format("%s", calls);
    for (const char *call; (call = strsep(&rest, ";"));) {
        if (strcmp(call, "auto") == 0) {
            ac_tensor_info_auto_padding(info);
        } else if (strcmp(call, "none") != 0) {
            ac_list sides = parse_list(call);
            const int64_t *side = sides.values;
            ac_tensor_info_extend_padding(info, (ac_padding){side[0], side[1], side[2], side[3]});
        }
    }
}

static void check_dump(const table *rows, const ac_tensor_info *info)
{
#define CELL(column) table_text(rows, #column)
    const char *sides =
        test_format("%s %s %s %s\n", CELL(top), CELL(bottom), CELL(left), CELL(right));
    CHECK_TEXT(PRINTED(ac_print_tensor_dump, info),
               test_format("c %s d %s e %s type %s format %s\ntotal size %s\nstride %s %s %s\n"
                           "first element offset %s\nhas padding %s\n%s",
                           CELL(c), CELL(d), CELL(e), CELL(type), CELL(format_number),
                           CELL(total_size), CELL(stride_x), CELL(stride_y), CELL(stride_z),
                           CELL(first_element_offset), CELL(has_padding),
                           table_integer(rows, "has_padding") ? sides : ""));
}

static ac_tensor_info info_of_row(const table *rows)
{
    ac_list shape = parse_list(CELL(shape));
    ac_tensor_info info;
    if (strcmp(CELL(format), "-") != 0) {
        ac_tensor_info image = ac_image_info(enum_number("format", CELL(format)), 1, 1);
        info = ac_array_info(image.type, shape);
        info.format = image.format, info.channels = image.channels;
    } else {
        info = ac_array_info(enum_number("type", CELL(data_type)), shape);
        info.channels = (int)table_integer(rows, "channels");
    }
    apply_padding(&info, CELL(padding_tlbr));
    return info;
}

TEST(tensor_dumps_equal_the_arm_compute_library)
{
    int cases = 0;
    for (table rows = table_open("reference/tensor_info.tsv"); table_next(&rows); cases++) {
        ac_tensor_info info = info_of_row(&rows);
        if (table_integer(&rows, "total_size") > PTRDIFF_MAX) {
            CHECK(strstr(PRINTED(ac_print_tensor_dump, &info), "too large to address"));
            continue;
        }
        ac_tensor *tensor = test_tensor(test_context(), info, NULL);
        if (strcmp(table_text(&rows, "view_shape"), "-") == 0) {
            check_dump(&rows, &info);
        } else {
            CHECK_OK(ac_tensor_view(tensor, parse_list(table_text(&rows, "view_origin")),
                                    parse_list(table_text(&rows, "view_shape")), &tensor));
            test_keep(tensor);
        }
        check_dump(&rows, ac_tensor_get_info(tensor));
    }
    CHECK_EQUAL(cases, 96);
}

TEST(plane_dumps_equal_the_arm_compute_library)
{
    int cases = 0;
    for (table rows = table_open("reference/planes.tsv"); table_next(&rows); cases++) {
        ac_tensor_info image =
            ac_image_info(enum_number("format", table_text(&rows, "format")),
                          table_integer(&rows, "height"), table_integer(&rows, "width"));
        apply_padding(&image, table_text(&rows, "padding"));
        ac_tensor_info plane = ac_tensor_info_plane(&image, (int)table_integer(&rows, "plane"));
        CHECK_EQUAL(plane.shape[0], table_integer(&rows, "plane_height"));
        CHECK_EQUAL(plane.shape[1], table_integer(&rows, "plane_width"));
        check_dump(&rows, &plane);
    }
    CHECK_EQUAL(cases, 24);
}

static const ac_tensor_info *view_of(ac_tensor_info info, ac_list origin, ac_list shape)
{
    ac_tensor *view;
    CHECK_OK(ac_tensor_view(test_tensor(test_context(), info, NULL), origin, shape, &view));
    return ac_tensor_get_info(test_keep(view));
}

TEST(a_view_prints_the_strides_that_its_parent_prints)
{
    const ac_tensor_info *view =
        view_of(ac_array_info(AC_TYPE_F32, AC_LIST(13)), AC_LIST(2), AC_LIST(4));
    CHECK(strstr(PRINTED(ac_print_tensor_dump, view), "stride 4 52 0\n"));
    view =
        view_of(ac_array_info(AC_TYPE_F32, AC_LIST(1, 7, 13)), AC_LIST(0, 1, 1), AC_LIST(1, 2, 2));
    CHECK(strstr(PRINTED(ac_print_tensor_dump, view), "stride 4 52 0\n"));
    CHECK_TEXT(PRINTED(ac_print_tensor_info, view), "F32 [1,2,2], strides [364,52,4], view");
}

TEST(pyramid_dump)
{
    ac_pyramid_info info = {.levels = 2, .base = ac_image_info(AC_FORMAT_U8, 5, 7)};
    info.base.padding = (ac_padding){1, 2, 3, 4};
    CHECK_TEXT(PRINTED(ac_print_pyramid_dump, &info),
               "pyramid level: 2\n"
               "level: 0\nc 1 d 2 e 1 type 1 format 1\ntotal size 117\nstride 1 13 0\n"
               "first element offset 15\nhas padding 1\n1 3 2 4\n"
               "level: 1\nc 1 d 2 e 1 type 1 format 1\ntotal size 70\nstride 1 10 0\n"
               "first element offset 12\nhas padding 1\n1 3 2 4\n");
    info.levels = 0;
    CHECK(strstr(PRINTED(ac_print_pyramid_dump, &info), "invalid: ") == printed);
}

TEST(one_line_forms)
{
    CHECK_TEXT(PRINTED(ac_print_padding, (ac_padding){1, 2, 3, 4}), "[TLBR 1,2,3,4]");
    CHECK_TEXT(PRINTED(ac_print_list, AC_LIST(1, 224, 224, -3)), "[1,224,224,-3]");
    CHECK_TEXT(PRINTED(ac_print_list, (ac_list){0}), "[]");
    ac_tensor_info info = ac_image_info(AC_FORMAT_RGB888, 480, 640);
    CHECK_TEXT(PRINTED(ac_print_tensor_info, &info), "RGB888 [480,640]");
    info.undefined_margin = (ac_padding){2, 2, 2, 2};
    CHECK_TEXT(PRINTED(ac_print_tensor_info, &info),
               "RGB888 [480,640], undefined margin [TLBR 2,2,2,2]");
    info = ac_array_info(AC_TYPE_QASYMM8, AC_LIST(1, 3, 8, 8));
    info.layout = AC_LAYOUT_NCHW;
    info.quantization = (ac_quantization){.scale = 0.5f, .zero_point = 128};
    info.padding = (ac_padding){1, 1, 1, 1};
    CHECK_TEXT(PRINTED(ac_print_tensor_info, &info),
               "QASYMM8 [1,3,8,8] NCHW, scale 0.5, zero point 128, padding [TLBR 1,1,1,1]");
    info.rank = 9;
    CHECK_TEXT(PRINTED(ac_print_tensor_info, &info), "invalid: rank 9 is outside 0 to 8");
}

TEST(streams_and_short_buffers_get_the_same_text)
{
    ac_tensor_info info = ac_image_info(AC_FORMAT_U8, 480, 640);
    size_t length = strlen(PRINTED(ac_print_tensor_dump, &info));
    CHECK_EQUAL(ac_print_tensor_dump(ac_to_buffer(NULL, 0), &info), length);
    for (size_t size = 1; size <= length + 1; size++) {
        char *buffer = test_allocate(size);
        CHECK_EQUAL(ac_print_tensor_dump(ac_to_buffer(buffer, size), &info), length);
        CHECK_TEXT(buffer, test_format("%.*s", (int)size - 1, printed));
    }
    char streamed[256] = "";
    FILE *stream = fmemopen(streamed, sizeof streamed, "w");
    CHECK_EQUAL(ac_print_tensor_dump(ac_to_stream(stream), &info), length);
    fclose(stream);
    CHECK_TEXT(streamed, printed);
}
