/* Depth, batch and im2col all move the windows of an image to or from a second tensor, and differ
 * only in where that tensor keeps them. */
#include <arm_compute/functions/blocks.h>

#include "ops/neural/window.h"
#include "ops/tensor/move.h"

enum { FROM_IMAGE, TO_IMAGE };

/* The windows, and the strides of the tensor that holds them. The image is seen as NHWC. */
typedef struct patches {
    ac_window window;
    int64_t positions[2];
    ptrdiff_t batch, position[2], tap[2], channel;
} patches;

static const ac_operand *image_of(const ac_call *call)
{
    return call->op->variant == TO_IMAGE ? call->outputs : call->inputs;
}

static const ac_operand *holder_of(const ac_call *call)
{
    return call->op->variant == TO_IMAGE ? call->inputs : call->outputs;
}

static void add_axis(const ac_call *call, ac_move *move, int64_t size, ptrdiff_t in_image,
                     ptrdiff_t in_holder)
{
    bool to_image = call->op->variant == TO_IMAGE;
    ac_move_axis(move, size, to_image ? in_image : in_holder, to_image ? in_holder : in_image);
}

/* Moves `count` taps from `tap` on, at the positions where the first of them is in the image. */
static ac_status move_taps(const ac_call *call, const patches *at, const int64_t *tap,
                           const int64_t *count)
{
    const ac_operand *image = image_of(call);
    const ac_window *window = &at->window;
    ac_move move = ac_move_begin(call->outputs, call->inputs);
    add_axis(call, &move, image->info.shape[0], ac_stride(image, 0), at->batch);
    add_axis(call, &move, image->info.shape[3], ac_stride(image, 3), at->channel);
    int64_t in_image = 0, in_holder = 0;
    for (int axis = 0; axis < 2; axis++) {
        int64_t step = window->stride[axis], pixel = ac_stride(image, 1 + axis);
        int64_t origin = tap[axis] * window->dilation[axis] - window->before[axis];
        int64_t first = ac_divide_up(ac_max(-origin, 0), step);
        int64_t end =
            ac_min(ac_divide_up(image->info.shape[1 + axis] - origin, step), at->positions[axis]);
        if (end <= first)
            return AC_OK;
        add_axis(call, &move, end - first, (ptrdiff_t)(step * pixel), at->position[axis]);
        add_axis(call, &move, count[axis], (ptrdiff_t)(window->dilation[axis] * pixel),
                 at->tap[axis]);
        in_image += (origin + first * step) * pixel;
        in_holder += first * at->position[axis] + tap[axis] * at->tap[axis];
    }
    bool to_image = call->op->variant == TO_IMAGE;
    move.dst_offset = (ptrdiff_t)(to_image ? in_image : in_holder);
    move.src_offset = (ptrdiff_t)(to_image ? in_holder : in_image);
    return ac_move_run(call, move);
}

static ac_status move_patches(const ac_call *call, const patches *at)
{
    const ac_window *window = &at->window;
    int64_t together[2], tap[2];
    bool padded = false;
    for (int axis = 0; axis < 2; axis++) {
        bool clips = window->before[axis] || window->after[axis];
        together[axis] = clips ? 1 : window->size[axis];
        padded |= clips;
    }
    if (padded && call->op->variant == FROM_IMAGE) {
        ac_operand zero = ac_constant(call);
        AC_TRY(ac_move_all(call, call->outputs, &zero));
    }
    for (tap[0] = 0; tap[0] < window->size[0]; tap[0] += together[0])
        for (tap[1] = 0; tap[1] < window->size[1]; tap[1] += together[1])
            AC_TRY(move_taps(call, at, tap, together));
    return AC_OK;
}

/* Windows that tile the image, each of which is a pixel of a rank-4 holder. */
static patches blocks_of(const ac_call *call, const int *block, ac_padding padding)
{
    const ac_operand *holder = holder_of(call);
    int64_t size[2] = {ac_or_one(block[0]), ac_or_one(block[1])};
    return (patches){
        .window = ac_window_of(size, block, (int[]){1, 1}, padding),
        .positions = {holder->info.shape[1], holder->info.shape[2]},
        .batch = ac_stride(holder, 0),
        .position = {ac_stride(holder, 1), ac_stride(holder, 2)},
        .channel = ac_stride(holder, 3),
    };
}

/* `deep` is the size in `sizes` that holds the pixels of a block. */
static ac_status infer_blocks(ac_call *call, ac_nhwc *sizes, int64_t *deep, const int *block,
                              ac_padding padding)
{
    AC_TRY(ac_expect_rank(call, 0, 4));
    const ac_tensor_info *src = &call->inputs[0].info;
    int64_t edges[2] = {(int64_t)padding.top + padding.bottom,
                        (int64_t)padding.left + padding.right};
    bool fits = true;
    for (int axis = 0; axis < 2; axis++) {
        int64_t side = ac_or_one(block[axis]), *size = &sizes->size[axis];
        if (call->op->variant == TO_IMAGE) {
            *size = ac_extent_multiply(*size, side) - edges[axis];
            fits &= *deep % side == 0 && *size >= 0;
            *deep /= side;
        } else {
            *size = ac_extent_add(*size, edges[axis]);
            fits &= *size % side == 0;
            *size /= side;
            *deep = ac_extent_multiply(*deep, side);
        }
    }
    if (!fits)
        return AC_INVALID("blocks of %dx%d with padding %s do not fit %s in %s",
                          ac_or_one(block[0]), ac_or_one(block[1]),
                          ac_describe_padding(padding).text, ac_describe(src).text,
                          ac_layout_name(src->layout));
    ac_tensor_info dst = ac_info_from_nhwc(src, *sizes);
    return ac_infer_moved(call, 0, 0, ac_tensor_info_shape(&dst));
}

static const char *const orders[] = {"dcr", "crd"};

static const ac_field depth_fields[] = {
    AC_SIZE_FIELD(ac_space_to_depth_params, block),
    AC_ENUM_FIELD(ac_space_to_depth_params, order, orders),
    {0},
};

static ac_status infer_depth(ac_call *call)
{
    const ac_space_to_depth_params *params = call->params;
    ac_nhwc sizes = ac_nhwc_of(&call->inputs[0].info);
    return infer_blocks(call, &sizes, &sizes.channels, (int[]){params->block, params->block},
                        (ac_padding){0});
}

static ac_status move_depth(const ac_call *call)
{
    const ac_space_to_depth_params *params = call->params;
    patches at = blocks_of(call, (int[]){params->block, params->block}, (ac_padding){0});
    ptrdiff_t side = ac_or_one(params->block), channels = (ptrdiff_t)image_of(call)->info.shape[3];
    at.tap[1] = params->order == AC_DEPTH_DCR ? channels * at.channel : at.channel;
    at.tap[0] = side * at.tap[1];
    if (params->order == AC_DEPTH_CRD)
        at.channel *= side * side;
    return move_patches(call, &at);
}

static const ac_field batch_fields[] = {
    AC_SIZE_FIELD(ac_space_to_batch_params, block),
    AC_PADDING_FIELD(ac_space_to_batch_params, padding),
    {0},
};

static ac_status infer_batch(ac_call *call)
{
    const ac_space_to_batch_params *params = call->params;
    ac_nhwc sizes = ac_nhwc_of(&call->inputs[0].info);
    return infer_blocks(call, &sizes, &sizes.batch, params->block, params->padding);
}

static ac_status move_batch(const ac_call *call)
{
    const ac_space_to_batch_params *params = call->params;
    patches at = blocks_of(call, params->block, params->padding);
    at.tap[1] = (ptrdiff_t)image_of(call)->info.shape[0] * at.batch;
    at.tap[0] = (ptrdiff_t)at.window.size[1] * at.tap[1];
    return move_patches(call, &at);
}

static const ac_field im2col_fields[] = {
    AC_SIZE_FIELD(ac_im2col_params, size),
    AC_SIZE_FIELD(ac_im2col_params, stride),
    AC_SIZE_FIELD(ac_im2col_params, dilation),
    AC_PADDING_FIELD(ac_im2col_params, padding),
    {0},
};

static ac_status find_windows(const ac_call *call, patches *at)
{
    const ac_im2col_params *params = call->params;
    at->window = ac_window_of((int64_t[]){params->size[0], params->size[1]}, params->stride,
                              params->dilation, params->padding);
    ac_nhwc src = ac_nhwc_of(&call->inputs[0].info);
    return ac_window_positions(&at->window, src.size, false, at->positions);
}

static ac_status infer_im2col(ac_call *call)
{
    patches at;
    AC_TRY(ac_expect_rank(call, 0, 4));
    AC_TRY(find_windows(call, &at));
    ac_nhwc src = ac_nhwc_of(&call->inputs[0].info);
    return ac_infer_moved(
        call, 0, 0,
        AC_LIST(src.batch, ac_extent_multiply(at.positions[0], at.positions[1]),
                ac_extent_multiply(at.window.size[0] * at.window.size[1], src.channels)));
}

static ac_status im2col(const ac_call *call)
{
    const ac_operand *dst = &call->outputs[0];
    ac_operand src = call->inputs[0];
    patches at = {.batch = ac_stride(dst, 0), .channel = ac_stride(dst, 2)};
    AC_TRY(find_windows(call, &at));
    bool is_planar = src.info.layout == AC_LAYOUT_NCHW;
    at.position[1] = ac_stride(dst, 1);
    at.position[0] = (ptrdiff_t)at.positions[1] * at.position[1];
    at.tap[1] = is_planar ? at.channel : (ptrdiff_t)src.info.shape[3] * at.channel;
    at.tap[0] = (ptrdiff_t)at.window.size[1] * at.tap[1];
    if (is_planar) { /* AC_TRAIT_CHANNELS_LAST would hide the layout that orders a row */
        at.channel = (ptrdiff_t)at.window.size[0] * at.tap[0];
        src.info = ac_info_permuted(&src.info, (const int[]){0, 2, 3, 1});
    }
    ac_call as_nhwc = *call;
    as_nhwc.inputs = &src;
    return move_patches(&as_nhwc, &at);
}

const ac_operator ac_op_space_to_depth = {
    .name = "space_to_depth",
    .inputs = "src",
    .outputs = "dst",
    .fields = depth_fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAITS_OF_MOVES,
    .infer = infer_depth,
    .implementations = AC_MOVES(.run = move_depth),
};

ac_status ac_space_to_depth_configure(ac_tensor *src, ac_tensor *dst,
                                      const ac_space_to_depth_params *params,
                                      ac_function **function)
{
    return ac_configure(&ac_op_space_to_depth, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}

const ac_operator ac_op_depth_to_space = {
    .name = "depth_to_space",
    .inputs = "src",
    .outputs = "dst",
    .fields = depth_fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAITS_OF_MOVES,
    .variant = TO_IMAGE,
    .infer = infer_depth,
    .implementations = AC_MOVES(.run = move_depth),
};

ac_status ac_depth_to_space_configure(ac_tensor *src, ac_tensor *dst,
                                      const ac_space_to_depth_params *params,
                                      ac_function **function)
{
    return ac_configure(&ac_op_depth_to_space, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}

const ac_operator ac_op_space_to_batch = {
    .name = "space_to_batch",
    .inputs = "src",
    .outputs = "dst",
    .fields = batch_fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAITS_OF_MOVES,
    .infer = infer_batch,
    .implementations = AC_MOVES(.plan = ac_plan_constant, .pack = ac_pack_zero, .run = move_batch),
};

ac_status ac_space_to_batch_configure(ac_tensor *src, ac_tensor *dst,
                                      const ac_space_to_batch_params *params,
                                      ac_function **function)
{
    return ac_configure(&ac_op_space_to_batch, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}

const ac_operator ac_op_batch_to_space = {
    .name = "batch_to_space",
    .inputs = "src",
    .outputs = "dst",
    .fields = batch_fields,
    .traits = AC_TRAIT_CHANNELS_LAST | AC_TRAITS_OF_MOVES,
    .variant = TO_IMAGE,
    .infer = infer_batch,
    .implementations = AC_MOVES(.run = move_batch),
};

ac_status ac_batch_to_space_configure(ac_tensor *src, ac_tensor *dst,
                                      const ac_space_to_batch_params *params,
                                      ac_function **function)
{
    return ac_configure(&ac_op_batch_to_space, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}

const ac_operator ac_op_im2col = {
    .name = "im2col",
    .inputs = "src",
    .outputs = "dst",
    .fields = im2col_fields,
    .infer = infer_im2col,
    .implementations = AC_MOVES(.plan = ac_plan_constant, .pack = ac_pack_zero, .run = im2col),
};

ac_status ac_im2col_configure(ac_tensor *src, ac_tensor *dst, const ac_im2col_params *params,
                              ac_function **function)
{
    return ac_configure(&ac_op_im2col, AC_TENSORS(src), AC_TENSORS(dst), params, function);
}
