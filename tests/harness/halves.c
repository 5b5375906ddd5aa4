#include "harness/halves.h"

#include "runtime/function.h"

#if AC_WITH_OPENCL
#include "backends/opencl/real.h"
#endif
#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

#include <string.h>

/* Those whose own sweeps have no F16 cases. */
static const char functions[] =
    "attention rotary_embedding "
    "activation batch_normalization bounding_box_transform box_with_non_maxima_suppression_limit "
    "complex_pixel_wise_multiplication compute_all_anchors convolution crop_resize deconvolution "
    "detection_output detection_post_process fft1d fft2d fully_connected fuse_batch_normalization "
    "gemm generate_proposals grid_sample group_normalization gru instance_normalization "
    "l2_normalize layer_normalization locally_connected log_softmax lstm matmul "
    "mean_std_dev_normalization non_maximum_suppression normalization normalize_planar_yuv pooling "
    "resize rnn roi_align roi_pooling scatter_elements scatter_nd softmax yolo ";

bool test_computes_halves(ac_context *context)
{
#if AC_WITH_OPENCL
    if (ac_context_target(context) == AC_TARGET_OPENCL)
        return ac_cl_computes_halves(&(ac_call){.context = context}, AC_TYPE_F16);
#endif
#if defined(__aarch64__)
    return ac_context_isa(context) == AC_ISA_NEON && getauxval(AT_HWCAP) & HWCAP_ASIMDHP;
#else
    (void)context;
    return false;
#endif
}

bool test_any_computes_halves(void)
{
    bool any = false;
    FOR_EACH_CONTEXT (context)
        any |= test_computes_halves(context);
    return any;
}

static array converted(const array *values, ac_data_type type)
{
    if (!values->values || values->info.type == type)
        return *values;
    array result = array_of(ac_info_retyped(&values->info, type));
    for (int64_t i = 0; i < result.count; i++)
        array_set(&result, i, array_get(values, i));
    return result;
}

/* Gives each output the type that goes with these inputs. */
static ac_function *configure_dense(const sweep *s, sweep_configure *configure, const array *inputs,
                                    ac_tensor **out)
{
    ac_context *host = ac_context_host(test_context_at(0, false));
    ac_tensor *in[SWEEP_MAX_TENSORS + 1] = {0};
    for (int i = 0; i < s->input_count; i++)
        in[i] = inputs[i].values ? test_tensor(host, inputs[i].info, inputs[i].values) : NULL;
    for (int i = 0; i < s->output_count; i++) {
        ac_tensor_info info = s->outputs[i].info;
        if (info.type == AC_TYPE_F32 && !s->runs_on_host) /* lists of detections stay F32 */
            info = ac_info_retyped(&info, inputs[0].info.type);
        if (s->outputs[i].values)
            out[i] =
                s->needs_output_infos ? test_tensor(host, info, NULL) : test_empty_tensor(host);
    }
    ac_function **function = test_function();
    CHECK_OK(configure(in, out, s->params, function));
    return *function;
}

bool sweep_halve(const sweep *s, sweep_configure *configure, sweep *halved)
{
    if (s->inputs[0].info.type != AC_TYPE_F32)
        return false;
    *halved = *s;
    array rounded[SWEEP_MAX_TENSORS];
    for (int i = 0; i < s->input_count; i++) {
        bool is_float = s->inputs[i].info.type == AC_TYPE_F32;
        halved->inputs[i] = is_float ? converted(&s->inputs[i], AC_TYPE_F16) : s->inputs[i];
        rounded[i] = converted(&halved->inputs[i], s->inputs[i].info.type);
    }
    ac_tensor *wide[SWEEP_MAX_TENSORS + 1] = {0}, *narrow[SWEEP_MAX_TENSORS + 1] = {0};
    ac_function *reference = configure_dense(s, configure, rounded, wide);
    if (!strstr(test_format(" %s", functions), test_format(" %s ", reference->op->name)))
        return false;
    CHECK_OK(ac_function_run(reference));
    configure_dense(s, configure, halved->inputs, narrow);
    for (int i = 0; i < s->output_count; i++) {
        if (!wide[i])
            continue;
        array result = array_from_tensor(wide[i]);
        halved->outputs[i] = converted(&result, ac_tensor_get_info(narrow[i])->type);
    }
    halved->implementation = NULL;
    if (halved->outputs[0].info.type != AC_TYPE_F32)
        halved->tolerance += test_any_computes_halves() ? 1e-2 : 1e-3;
    return true;
}
