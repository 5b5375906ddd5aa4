#include "support.h"

#include <math.h>
#include <string.h>

static void destroy_labels(void *labels)
{
    ac_labels_destroy(labels);
}

static ac_labels *labels_from(const char *text)
{
    ac_labels *labels;
    CHECK_OK(ac_labels_load(files_write("labels.txt", text, strlen(text)), NULL, &labels));
    test_defer(destroy_labels, labels);
    return labels;
}

TEST(files_from_any_editor_read_alike)
{
    static const char *const files[] = {
        "cat\n\ncafé, bar\n",         "cat\n\ncafé, bar",
        "cat\r\rcafé, bar\r",         "\357\273\277cat\r\n\r\ncafé, bar\r\n\r\n",
        " cat\t\n \ncafé,\tbar \n\n", "cat\r\r\n\r\r\ncafé, bar\r\r\n",
    };
    for (int i = 0; i < COUNT(files); i++) {
        test_note("file %d", i);
        const ac_labels *labels = labels_from(files[i]);
        CHECK_EQUAL(ac_labels_count(labels), 3);
        CHECK_TEXT(ac_labels_name(labels, 0), "cat");
        CHECK_TEXT(ac_labels_name(labels, 1), "");
        CHECK_TEXT(ac_labels_name(labels, 2), "café, bar");
        CHECK_TEXT(ac_labels_name(labels, 3), "");
    }
}

TEST(what_is_no_list_of_labels_is_named)
{
    ac_labels *labels;
    CHECK_ERROR(ac_labels_load("l.txt", &(ac_labels_params){TEXT_BYTES("\xff\xfez\0")}, &labels),
                AC_ERROR_INVALID, "l.txt: the file is binary or UTF-16");
    CHECK_ERROR(ac_labels_load("l.txt", &(ac_labels_params){TEXT_BYTES("\r\n")}, &labels),
                AC_ERROR_INVALID, "blank");
    CHECK_ERROR(ac_labels_load(test_data_path("formats/bad/html_404.jpg"), NULL, &labels),
                AC_ERROR_INVALID, "HTML page");
}

TEST(top_predictions_print_best_first)
{
    ac_tensor_info info = ac_array_info(AC_TYPE_QASYMM8, AC_LIST(1, 4));
    info.quantization = (ac_quantization){.scale = 0.125f, .zero_point = 1};
    ac_tensor *scores = test_tensor(test_context(), info, (uint8_t[]){2, 4, 2, 5});
    char text[256] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    CHECK_OK(ac_top_predictions_print(scores, labels_from("a\nb\n100%s\nd\033[2J"), 5, stream));
    CHECK_OK(ac_top_predictions_print(scores, NULL, 1, stream));
    fclose(stream);
    CHECK_TEXT(text, "---------- Top 4 predictions ----------\n"
                     "0.5000 - [id = 3], d [2J\n"
                     "0.3750 - [id = 1], b\n"
                     "0.1250 - [id = 0], a\n"
                     "0.1250 - [id = 2], 100%s\n"
                     "---------- Top 1 predictions ----------\n"
                     "0.5000 - [id = 3]\n");
}

TEST(a_background_class_shifts_the_imagenet_names)
{
    char *text = test_allocate(5000), *end = text;
    for (int i = 0; i < 1000; i++)
        end += sprintf(end, "%d\n", i);
    const float values[1001] = {[0] = 1, [1000] = 2};
    ac_tensor *scores =
        test_tensor(test_context(), ac_array_info(AC_TYPE_F32, AC_LIST(1001, 1, 1)), values);
    ac_prediction best[2];
    CHECK_OK(ac_top_predictions(scores, labels_from(text), 2, best));
    CHECK(best[0].id == 1000 && best[0].score == 2);
    CHECK_TEXT(best[0].label, "999");
    CHECK_TEXT(best[1].label, "background");
}

TEST(scores_that_cannot_be_ranked_are_refused)
{
    ac_prediction best[3];
    ac_tensor *scores =
        test_tensor(test_context(), ac_array_info(AC_TYPE_F32, AC_LIST(2)), (float[]){1, NAN});
    CHECK_ERROR(ac_top_predictions(scores, NULL, 1, best), AC_ERROR_INVALID, "class 1 scores NaN");
    CHECK_ERROR(ac_top_predictions(scores, NULL, 3, best), AC_ERROR_INVALID, "top 3 of 2");
    CHECK_ERROR(ac_top_predictions(scores, labels_from("a\nb\nc"), 1, best), AC_ERROR_INVALID,
                "2 classes, but 3 labels");
    scores = test_tensor(test_context(), ac_array_info(AC_TYPE_F32, AC_LIST(2, 5)), NULL);
    CHECK_ERROR(ac_top_predictions(scores, NULL, 1, best), AC_ERROR_INVALID, "[2,5]");
}
