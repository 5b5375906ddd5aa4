/* Finds objects of any size with histograms of oriented gradients and a linear SVM. */
#include "utils/harness/pipeline.h"

enum { CAPACITY = 100 };

static const char *svm_path;

/* The padding finds what reaches the picture's edge. */
static ac_hog_params hog = {.padding = 32, .capacity = CAPACITY};

static ac_status draw_detections(ac_tensor *photo, ac_tensor *detections, ac_tensor *count)
{
    struct detection {
        float x, y, width, height, score;
    } rows[CAPACITY];
    struct {
        int32_t stored, found;
    } counts;
    AC_TRY(ac_tensor_read(detections, rows, sizeof rows));
    AC_TRY(ac_tensor_read(count, &counts, sizeof counts));
    for (const struct detection *row = rows; row < rows + counts.stored; row++) {
        ac_rectangle box = {(int)row->x, (int)row->y, (int)row->width, (int)row->height};
        AC_TRY(ac_draw_rectangle(photo, box, (ac_pen){.green = 255, .thickness = 2}));
        printf("%.2f - %gx%g at %g,%g\n", row->score, row->width, row->height, row->x, row->y);
    }
    printf("Drew %d of %d detections.\n", counts.stored, counts.found);
    return AC_OK;
}

static ac_status detect(pipeline *steps, ac_tensor *photo)
{
    ac_tensor *svm, *grey = pipeline_tensor(steps);
    ac_tensor *detections = pipeline_tensor(steps), *count = pipeline_tensor(steps);
    AC_TRY(ac_npy_load(ac_tensor_context(photo), svm_path, &(ac_npy_params){.type = AC_TYPE_F32},
                       &svm));
    pipeline_keep(steps, svm);

    ac_color_convert_params to_grey = {.format = AC_FORMAT_U8, .standard = AC_COLOR_BT601};
    AC_TRY(ac_color_convert_configure(photo, grey, &to_grey, pipeline_step(steps)));
    AC_TRY(
        ac_hog_multi_detection_configure(grey, svm, detections, count, &hog, pipeline_step(steps)));

    AC_TRY(pipeline_run(steps));
    AC_TRY(draw_detections(photo, detections, count));
    return pipeline_save(steps, photo);
}

static ac_status require_svm(ac_options *options)
{
    (void)options;
    return svm_path ? AC_OK
                    : ac_fail(AC_ERROR_INVALID, "give --svm; scripts/export_hog_svm.py saves one");
}

int main(int argc, char **argv)
{
    const ac_option options[] = {
        {"svm", "FILE", "an NPY vector of weights and a bias", .text = &svm_path},
        {"window-width", "N", "of the SVM; 64 by default", .integer = &hog.window_width,
         .minimum = 1},
        {"window-height", "N", "128 by default", .integer = &hog.window_height, .minimum = 1},
        {0},
    };
    pipeline_example program = {"Draws a rectangle around each object that an SVM detects.", detect,
                                .options = options, .configure = require_svm};
    return pipeline_main(argc, argv, &program);
}
