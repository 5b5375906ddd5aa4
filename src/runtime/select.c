/* Chooses an implementation, and decides which tensors must be copied for it. */
#include "base/text.h"
#include "runtime/choose.h"
#include "runtime/function.h"

#include <string.h>

static void bind(ac_function *function, int index, ac_tensor *tensor, ac_operand *operand)
{
    ac_binding *binding = &function->bindings[function->binding_count++];
    *binding = (ac_binding){
        .tensor = tensor,
        .operand = operand,
        .info = tensor->info,
        .index = index,
        .is_output = index >= function->call.input_count,
    };
    binding->info.undefined_margin = operand->info.undefined_margin;
    if ((function->op->traits & AC_TRAIT_CHANNELS_LAST) && tensor->info.rank == 4 &&
        tensor->info.layout == AC_LAYOUT_NCHW) {
        binding->info = ac_info_permuted(&tensor->info, (const int[]){0, 2, 3, 1});
        binding->info.layout = AC_LAYOUT_NHWC;
    }
}

static void create_bindings(ac_function *function)
{
    int count = ac_function_tensor_count(function);
    ac_operand *planes = &function->call.inputs[count];
    function->binding_count = 0;
    for (int i = 0; i < count; i++) {
        ac_tensor *tensor = function->tensors[i];
        ac_operand *operand = &function->call.inputs[i];
        if (!tensor)
            continue;
        if (i >= function->call.input_count && ac_tensor_info_elements(&tensor->info) > 0)
            function->has_work = true;
        if (!tensor->planes[0]) {
            bind(function, i, tensor, operand);
            continue;
        }
        operand->planes = planes;
        planes += AC_MAX_PLANES;
        for (int plane = 0; plane < ac_tensor_part_count(tensor); plane++) {
            operand->planes[plane] = (ac_operand){.present = true, .constant = operand->constant};
            bind(function, i, tensor->planes[plane], &operand->planes[plane]);
        }
    }
}

static bool has_strides(const ac_tensor_info *info, ac_strides needed)
{
    if (needed == AC_STRIDES_ANY || info->rank == 0 || ac_tensor_info_elements(info) == 0)
        return true;
    size_t stride;
    int last = info->rank - 1;
    if (needed == AC_STRIDES_MATRIX && !ac_info_merge_axes(info, 0, last, &stride))
        return false;
    return ac_info_merge_axes(info, needed == AC_STRIDES_DENSE ? 0 : last, info->rank, &stride) &&
           stride == ac_tensor_info_element_size(info);
}

/* Where any strides will do, the copy lies in the tensor's order, and so is quick to make. */
static ac_tensor_info widened_info(const ac_tensor_info *info, bool keeps_order)
{
    int order[AC_MAX_RANK];
    ac_info_axis_order(info, order);
    ac_tensor_info wide = ac_info_retyped(info, AC_TYPE_F32);
    return keeps_order ? ac_info_in_order(&wide, order) : ac_info_resolved(&wide);
}

/* Shows the operands as an implementation would get them. */
static void present_operands(ac_function *function, const ac_implementation *implementation)
{
    for (int i = 0; i < function->binding_count; i++) {
        ac_binding *binding = &function->bindings[i];
        ac_strides needed =
            binding->is_output ? implementation->strides.outputs : implementation->strides.inputs;
        bool is_remote =
            implementation->target != AC_TARGET_CPU && ac_storage_on_host(binding->tensor->storage);
        binding->is_packed = !binding->is_output && binding->index < 32 &&
                             (implementation->packed_inputs >> binding->index & 1);
        binding->is_widened =
            binding->info.type == AC_TYPE_F16 && implementation->f16 == AC_F16_WIDENED;
        binding->is_copied = !binding->is_packed && (is_remote || binding->is_widened ||
                                                     !has_strides(&binding->info, needed));

        ac_tensor_info *info = &binding->operand->info;
        *info = binding->info;
        if (binding->is_widened) {
            *info = widened_info(info, binding->is_packed || needed == AC_STRIDES_ANY);
        } else if (binding->is_copied || (!binding->is_packed && needed == AC_STRIDES_DENSE)) {
            *info = ac_info_like(info);
            *info = ac_info_resolved(info);
        } else if (info->rank && info->shape[info->rank - 1] == 1) {
            info->strides[info->rank - 1] = ac_tensor_info_element_size(info);
        }
    }
}

static ac_status create_storage(ac_context *context, size_t bytes, ac_storage **storage)
{
    ac_storage_release(*storage);
    *storage = bytes ? ac_storage_create(context, bytes) : NULL;
    return bytes && !*storage ? AC_ERROR_OUT_OF_MEMORY : AC_OK;
}

static ac_status adopt(ac_function *function, const ac_implementation *implementation)
{
    ac_call *call = &function->call;
    function->implementation = implementation;
    ac_text name = ac_text_in(function->implementation_name, sizeof function->implementation_name);
    ac_text_append(&name, "%s:%s", implementation->name,
                   ac_context_is_device(call->context) ? "opencl"
                   : call->code                        ? call->code
                                : ac_isa_name(ac_context_isa(call->context)));
    ac_append_extensions(&name, call->extensions);

    /* Rounding up keeps each thread's part off its neighbours' cache lines. */
    ac_reserve(&call->thread_scratch_bytes, 0);
    size_t bytes = call->scratch_bytes, widened_bytes = 0;
    function->thread_scratch_offset = ac_reserve(
        &bytes, ac_size_multiply(call->thread_scratch_bytes, ac_context_threads(call->context)));
    for (int i = 0; i < function->binding_count; i++) {
        ac_binding *binding = &function->bindings[i];
        if (binding->is_copied || binding->is_widened)
            binding->copy_offset =
                ac_reserve(binding->is_copied ? &bytes : &widened_bytes,
                           ac_size_add(ac_tensor_info_dense_size(&binding->operand->info), 1));
    }
    AC_TRY(create_storage(call->context->host, widened_bytes, &function->widened));
    AC_TRY(create_storage(call->context, bytes, &function->scratch));
    return create_storage(call->context, call->packed_bytes, &function->packed);
}

typedef struct selection {
    ac_function *function;
    const char *only;
} selection;

static const char *admit(void *user, const ac_implementation *candidate)
{
    const selection *wanted = user;
    const ac_tensor *first = wanted->function->tensors[0];
    if ((candidate->f16 == AC_F16_ONLY && first->info.type != AC_TYPE_F16) ||
        (wanted->only && strcmp(wanted->only, candidate->name) != 0))
        return "";
    present_operands(wanted->function, candidate);
    return NULL;
}

__attribute__((cold)) ac_status ac_function_select(ac_function *function, const char *only,
                                                   bool may_use_host, ac_text *declined)
{
    create_bindings(function);
    ac_chooser chooser = {admit, &(selection){function, only}, !function->has_work, declined};
    const ac_implementation *chosen = ac_choose(&function->call, chooser);
    if (!chosen && may_use_host && ac_context_is_device(function->call.context)) {
        function->call.context = function->context->host;
        chosen = ac_choose(&function->call, chooser);
    }
    if (chosen)
        return adopt(function, chosen);

    const char *target = ac_target_name(ac_context_target(function->call.context));
    if (declined->length == 0)
        return AC_UNSUPPORTED("there is no %s implementation%s%s", target, only ? " named " : "",
                              only ? only : "");
    const ac_operand *first = &function->call.inputs[0];
    return AC_UNSUPPORTED("no %s implementation takes %s (%s)", target,
                          ac_describe(&first->info).text, declined->buffer);
}
