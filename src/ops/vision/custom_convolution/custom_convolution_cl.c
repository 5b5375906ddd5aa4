#include "backends/opencl/stencil.h"
#include "ops/vision/custom_convolution/custom_convolution.h"

#include <string.h>

extern const ac_cl_source ac_cl_custom_convolution;

static const char *plan(ac_call *call)
{
    *(ac_filter_matrix *)call->state = ac_filter_matrix_of(call->params);
    call->packed_bytes = AC_MAX_FILTER_TAPS * sizeof(int);
    return NULL;
}

/* The matrix, or else its row and then its column. */
static void pack(const ac_call *call)
{
    const ac_filter_matrix *matrix = call->state;
    const ac_custom_convolution_params *params = call->params;
    int *weights = memcpy(call->packed.data, params->matrix, sizeof params->matrix);
    if (matrix->is_separable) {
        memcpy(weights, matrix->row, sizeof matrix->row);
        memcpy(weights + matrix->width, matrix->column, sizeof matrix->column);
    }
}

static ac_status run(const ac_call *call)
{
    const ac_filter_matrix *matrix = call->state;
    const ac_custom_convolution_params *params = call->params;
    ac_cl_launch launch = ac_cl_start_stencil(call, &ac_cl_custom_convolution, call->op->name,
                                              params->border, params->border_value);
    ac_cl_buffer(&launch, call->packed);
    ac_cl_int(&launch, matrix->height);
    ac_cl_int(&launch, matrix->width);
    ac_cl_constant(&launch, "IS_SEPARABLE", matrix->is_separable);
    ac_cl_int(&launch, matrix->scale);
    ac_cl_int(&launch, call->outputs[0].info.type == AC_TYPE_S16);
    launch.item_work = 64 * (matrix->height + 3) * matrix->width;
    return ac_cl_run_stencil(&launch);
}

const ac_implementation ac_custom_convolution_cl = {
    .name = "stencil",
    .target = AC_TARGET_OPENCL,
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .state_size = sizeof(ac_filter_matrix),
    .plan = plan,
    .pack = pack,
    .run = run,
};
