#include "runtime/function.h"

#include "core/quantization.h"

ac_function *ac_function_retain(ac_function *function)
{
    ac_reference_add(&function->references);
    return function;
}

void ac_function_destroy(ac_function *function)
{
    if (!function || !ac_reference_drop(&function->references))
        return;
    for (int i = 0; i < ac_function_tensor_count(function); i++)
        ac_tensor_release(function->tensors[i]);
    ac_storage_release(function->packed);
    ac_storage_release(function->scratch);
    ac_storage_release(function->widened);
    ac_context_delete_holder(function->context, function, function->bytes);
}

const char *ac_function_implementation(const ac_function *function)
{
    return function ? function->implementation_name : "";
}

ac_operand_name ac_function_operand_name(const ac_function *function, int index)
{
    int inputs = function->call.input_count;
    return index < inputs ? ac_operand_name_at(function->op->inputs, index)
                          : ac_operand_name_at(function->op->outputs, index - inputs);
}

bool ac_function_reads_only_constants(const ac_function *function)
{
    for (int i = 0; i < function->call.input_count; i++)
        if (function->tensors[i] && !function->tensors[i]->storage->constant)
            return false;
    return true;
}

static bool is_appended_to(const ac_function *function, const ac_binding *output,
                           const ac_binding *input)
{
    const ac_operator *op = function->op;
    return op->extended_input &&
           op->extended_input(output->index - function->call.input_count) == input->index &&
           ac_tensor_start(output->tensor) == ac_tensor_start(input->tensor) &&
           ac_same_strides(&input->info, &output->info) &&
           ac_same_quantization(&input->info, &output->info);
}

static ac_status check_pair(const ac_function *function, const ac_binding *output,
                            const ac_binding *other)
{
    ac_tensor *a = output->tensor, *b = other->tensor;
    if (!ac_tensors_overlap(a, b))
        return AC_OK;

    if (is_appended_to(function, output, other))
        return AC_OK;
    bool in_place = (function->op->traits & AC_TRAIT_IN_PLACE) && !other->is_output;
    if (in_place && ac_tensor_start(a) == ac_tensor_start(b) && ac_same_shape(&a->info, &b->info) &&
        ac_same_strides(&a->info, &b->info))
        return AC_OK;
    return AC_INVALID(
        "%s (%s) overlaps %s (%s)%s", ac_function_operand_name(function, output->index).text,
        ac_describe(&a->info).text, ac_function_operand_name(function, other->index).text,
        ac_describe(&b->info).text,
        in_place ? " without being the same elements"
                 : ", and this function does not work in place");
}

/* A view's padding is its parent's elements, and wrapped memory may end at the last element. */
static ac_status check_padding_is_own(const ac_function *function)
{
    for (int i = 0; i < function->binding_count; i++) {
        const ac_tensor *tensor = function->bindings[i].tensor;
        const struct ac_storage_memory *memory = &tensor->storage->memory;
        if (function->bindings[i].is_output &&
            (tensor->is_view || memory->wrapped || memory->borrowed))
            return AC_INVALID("%s is %s, so its padding cannot be written",
                              ac_describe(&tensor->info).text,
                              tensor->is_view ? "a view" : "in wrapped memory");
    }
    return AC_OK;
}

ac_status ac_function_check_overlap(const ac_function *function)
{
    if (function->op->traits & AC_TRAIT_WRITES_PADDING)
        AC_TRY(check_padding_is_own(function));
    for (int i = 0; i < function->binding_count; i++)
        for (int other = 0; function->bindings[i].is_output && other < i; other++)
            AC_TRY(check_pair(function, &function->bindings[i], &function->bindings[other]));
    return AC_OK;
}
