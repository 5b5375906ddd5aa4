#include "ops/vision/hog/hog.h"

enum { LARGEST_SIDE = 1 << 15, MOST_STRIDES_IN_BLOCK = 8 };

static const char *const norms[] = {"l2_hys", "l2", "l1"};

/* Each function's fields are a tail of these. */
static const ac_field fields[] = {
    AC_FLOAT_FIELD(ac_hog_params, scale_step),
    AC_FLOAT_FIELD(ac_hog_params, overlap),

    AC_INT_FIELD(ac_hog_params, window_height, 0, LARGEST_SIDE),
    AC_INT_FIELD(ac_hog_params, window_width, 0, LARGEST_SIDE),
    AC_INT_FIELD(ac_hog_params, window_stride, 0, LARGEST_SIDE),
    AC_FLOAT_FIELD(ac_hog_params, threshold),
    AC_SIZE_FIELD(ac_hog_params, capacity),

    AC_INT_FIELD(ac_hog_params, cell_size, 0, AC_HOG_MAX_BLOCK),
    AC_INT_FIELD(ac_hog_params, block_size, 0, AC_HOG_MAX_BLOCK),
    AC_INT_FIELD(ac_hog_params, block_stride, 0, AC_HOG_MAX_BLOCK),
    AC_INT_FIELD(ac_hog_params, bins, 0, AC_HOG_MAX_BINS),
    AC_ENUM_FIELD(ac_hog_params, norm, norms),
    AC_FLOAT_FIELD(ac_hog_params, clip),
    AC_INT_FIELD(ac_hog_params, padding, 0, 1024),

    AC_BOOL_FIELD(ac_hog_params, linear),
    AC_BOOL_FIELD(ac_hog_params, signed_angles),
    AC_END_OF_ALL_MEMBERS,
};
enum { MULTI_FIELDS = 0, DETECTOR_FIELDS = 2, DESCRIPTOR_FIELDS = 7, GRADIENT_FIELDS = 14 };

static int or_default(int value, int otherwise)
{
    return value ? value : otherwise;
}

ac_hog_model ac_hog_model_of(const ac_call *call)
{
    ac_hog_params params = *(const ac_hog_params *)call->params;
    params.cell_size = or_default(params.cell_size, 8);
    params.block_size = or_default(params.block_size, 2 * params.cell_size);
    params.block_stride = or_default(params.block_stride, params.cell_size);
    params.bins = or_default(params.bins, 9);
    params.clip = params.clip != 0 ? params.clip : 0.2f;
    params.window_height = or_default(params.window_height, 128);
    params.window_width = or_default(params.window_width, 64);
    params.window_stride = or_default(params.window_stride, params.block_stride);
    params.scale_step = params.scale_step != 0 ? params.scale_step : 1.05f;
    params.overlap = params.overlap != 0 ? params.overlap : 0.65f;

    int cells = params.block_size / params.cell_size;
    ac_hog_model model = {params, cells, .block_values = cells * cells * params.bins};
    if (call->op->variant >= AC_HOG_DETECTOR) {
        model.window_blocks[0] =
            (params.window_height - params.block_size) / params.block_stride + 1;
        model.window_blocks[1] =
            (params.window_width - params.block_size) / params.block_stride + 1;
        model.window_step = params.window_stride / params.block_stride;
    }
    return model;
}

/* How many things of a size fit in a length, at a stride. */
static int64_t places(int64_t length, int64_t size, int64_t stride)
{
    return length < size ? 0 : (length - size) / stride + 1;
}

ac_tensor_info ac_hog_blocks_info(const ac_hog_model *model, const ac_tensor_info *image)
{
    const ac_hog_params *params = &model->params;
    ac_list shape = AC_LIST(0, 0, model->block_values);
    for (int axis = 0; axis < 2; axis++)
        shape.values[axis] = places(image->shape[axis] + 2 * params->padding, params->block_size,
                                    params->block_stride);
    return ac_array_info(AC_TYPE_F32, shape);
}

int64_t ac_hog_windows(const ac_hog_model *model, const ac_tensor_info *blocks, int axis)
{
    return places(blocks->shape[axis], model->window_blocks[axis], model->window_step);
}

static ac_status check_image(const ac_call *call)
{
    const ac_tensor_info *src = &call->inputs[0].info;
    AC_TRY(ac_expect_image(call, 0, AC_TYPES(U8), 1));
    if (ac_tensor_info_elements(src) == 0 || ac_max(src->shape[0], src->shape[1]) > LARGEST_SIDE)
        return AC_INVALID("src is %s, but a side has 1 to %d pixels", ac_describe(src).text,
                          LARGEST_SIDE);
    return AC_OK;
}

static ac_status check_blocks(const ac_hog_model *model)
{
    const ac_hog_params *params = &model->params;
    int size = params->block_size, stride = params->block_stride;
    if (size % params->cell_size || model->cells > AC_HOG_MAX_CELLS || size > AC_HOG_MAX_BLOCK)
        return AC_INVALID("block_size is %d, but must be 1 to %d cells of %d, and at most %d", size,
                          AC_HOG_MAX_CELLS, params->cell_size, AC_HOG_MAX_BLOCK);
    if (stride > size || stride * MOST_STRIDES_IN_BLOCK < size)
        return AC_INVALID("block_stride is %d, but must be from an eighth of the block's %d to all",
                          stride, size);
    if (params->bins < 2 || params->clip < 0)
        return AC_INVALID("bins is %d and clip %g, but they must be at least 2 and 0", params->bins,
                          params->clip);
    return AC_OK;
}

static ac_status infer_detections(ac_call *call, const ac_hog_model *model)
{
    const ac_hog_params *params = &model->params;
    int height = params->window_height, width = params->window_width;
    int size = params->block_size, stride = params->block_stride;
    if (ac_min(height, width) < size || (height - size) % stride || (width - size) % stride)
        return AC_INVALID("the window is [%d,%d], but must be a block of %d plus strides of %d",
                          height, width, size, stride);
    if (params->window_stride % stride)
        return AC_INVALID("window_stride is %d, but must be whole block strides of %d",
                          params->window_stride, stride);
    if (params->padding >= ac_min(height, width))
        return AC_INVALID("padding is %d, but must be less than the window's [%d,%d]",
                          params->padding, height, width);
    int64_t blocks = (int64_t)model->window_blocks[0] * model->window_blocks[1];
    AC_TRY(ac_expect_vector(call, 1, AC_TYPE_F32, blocks * model->block_values + 1));
    ac_infer_list(call, 0, params->capacity, 5);
    return AC_OK;
}

static ac_status infer_gradient(ac_call *call)
{
    AC_TRY(check_image(call));
    call->outputs[0].info = call->outputs[1].info =
        ac_filtered_info(&call->inputs[0].info, AC_TYPE_F32, AC_BORDER_REFLECT, 1, 1);
    return AC_OK;
}

static ac_status infer_descriptor(ac_call *call)
{
    ac_hog_model model = ac_hog_model_of(call);
    AC_TRY(check_image(call));
    AC_TRY(check_blocks(&model));
    call->outputs[0].info = ac_hog_blocks_info(&model, &call->inputs[0].info);
    return AC_OK;
}

static ac_status infer_detector(ac_call *call)
{
    ac_hog_model model = ac_hog_model_of(call);
    const ac_tensor_info *blocks = &call->inputs[0].info;
    AC_TRY(check_blocks(&model));
    AC_TRY(ac_expect_rank(call, 0, 3));
    ac_tensor_info expected =
        ac_array_info(AC_TYPE_F32, AC_LIST(blocks->shape[0], blocks->shape[1], model.block_values));
    AC_TRY(ac_expect_like(call, 0, &expected));
    if (blocks->shape[0] * blocks->shape[1] > INT32_MAX)
        return AC_INVALID("blocks is %s, with more than count can hold", ac_describe(blocks).text);
    return infer_detections(call, &model);
}

static ac_status infer_multi_detection(ac_call *call)
{
    ac_hog_model model = ac_hog_model_of(call);
    const ac_tensor_info *src = &call->inputs[0].info;
    AC_TRY(check_image(call));
    AC_TRY(check_blocks(&model));
    if (model.params.overlap < 0 || model.params.overlap > 1)
        return AC_INVALID("overlap is %g, but must be from 0 to 1", model.params.overlap);
    if (model.params.scale_step <= 1 || ac_hog_count_scales(&model, src) > AC_HOG_MAX_SCALES)
        return AC_INVALID("scale_step is %g, but must be above 1 and give %s at most %d scales",
                          model.params.scale_step, ac_describe(src).text, AC_HOG_MAX_SCALES);
    return infer_detections(call, &model);
}

#define HOG(function, its_inputs, its_outputs, WHICH, cpu, opencl)                                 \
    const ac_operator ac_op_hog_##function = {                                                     \
        .name = "hog_" #function,                                                                  \
        .inputs = its_inputs,                                                                      \
        .outputs = its_outputs,                                                                    \
        .fields = fields + WHICH##_FIELDS,                                                         \
        .variant = AC_HOG_##WHICH,                                                                 \
        .infer = infer_##function,                                                                 \
        .implementations = AC_IMPLEMENTATIONS(&cpu, AC_OPENCL(&opencl)),                           \
    }

HOG(gradient, "src", "magnitude angle", GRADIENT, ac_hog_gradient_cpu, ac_hog_gradient_cl);
HOG(descriptor, "src", "blocks", DESCRIPTOR, ac_hog_cpu, ac_hog_cl);
HOG(detector, "blocks svm", "detections count", DETECTOR, ac_hog_detector_cpu, ac_hog_cl);
HOG(multi_detection, "src svm", "detections count", MULTI, ac_hog_cpu, ac_hog_cl);

ac_status ac_hog_gradient_configure(ac_tensor *src, ac_tensor *magnitude, ac_tensor *angle,
                                    const ac_hog_params *params, ac_function **function)
{
    return ac_configure(&ac_op_hog_gradient, AC_TENSORS(src), AC_TENSORS(magnitude, angle), params,
                        function);
}

ac_status ac_hog_descriptor_configure(ac_tensor *src, ac_tensor *blocks,
                                      const ac_hog_params *params, ac_function **function)
{
    return ac_configure(&ac_op_hog_descriptor, AC_TENSORS(src), AC_TENSORS(blocks), params,
                        function);
}

ac_status ac_hog_detector_configure(ac_tensor *blocks, ac_tensor *svm, ac_tensor *detections,
                                    ac_tensor *count, const ac_hog_params *params,
                                    ac_function **function)
{
    return ac_configure(&ac_op_hog_detector, AC_TENSORS(blocks, svm), AC_TENSORS(detections, count),
                        params, function);
}

ac_status ac_hog_multi_detection_configure(ac_tensor *src, ac_tensor *svm, ac_tensor *detections,
                                           ac_tensor *count, const ac_hog_params *params,
                                           ac_function **function)
{
    return ac_configure(&ac_op_hog_multi_detection, AC_TENSORS(src, svm),
                        AC_TENSORS(detections, count), params, function);
}
