#include "driver.h"

#include <arm_compute/arm_compute.h>

#include <err.h>
#include <string.h>

static ac_context *context;
static ac_tensor *tensors[MOST_OPERANDS];
static ac_function *function;

static void check(ac_status status)
{
    if (status != AC_OK)
        errx(1, "%s", ac_error_message());
}

static ac_tensor_info info_of(const operand *each)
{
    if (!strcmp(each->type, "NV12") || !strcmp(each->type, "RGB888"))
        return ac_image_info(each->type[0] == 'N' ? AC_FORMAT_NV12 : AC_FORMAT_RGB888,
                             each->shape[0], each->shape[1]);
    ac_tensor_info info = {.rank = each->rank, .quantization = {each->scale, each->zero_point}};
    memcpy(info.shape, each->shape, sizeof each->shape);
    while (info.type < AC_TYPE_BOOL && strcmp(ac_data_type_name(info.type), each->type) != 0)
        info.type++;
    return info;
}

void driver_prepare(const workload *work)
{
    check(ac_context_create_cpu(&(ac_context_options){.threads = 1}, &context));
    int inputs = 0;
    for (int i = 0; i < work->count; i++) {
        const operand *each = &work->operands[i];
        bool is_input = strcmp(each->role, "out") != 0;
        inputs += is_input;
        tensors[i] = NULL;
        if (!strcmp(each->role, "none"))
            continue;
        ac_tensor_info info = info_of(each);
        check(ac_tensor_create(context, &info, &tensors[i]));
        if (is_input)
            check(ac_tensor_write(tensors[i], each->data, each->bytes));
        if (!strcmp(each->role, "constant"))
            check(ac_tensor_mark_constant(tensors[i]));
    }
    check(ac_configure_by_name(work->name, tensors, inputs, tensors + inputs, work->count - inputs,
                               work->params, &function));
    check(ac_function_prepare(function));
}

void driver_run(void)
{
    check(ac_function_run(function));
}

void driver_finish(workload *work)
{
    for (int i = 0; i < work->count; i++) {
        operand *each = &work->operands[i];
        if (!strcmp(each->role, "out"))
            check(ac_tensor_read(tensors[i], each->data, each->bytes));
        ac_tensor_destroy(tensors[i]);
    }
    ac_function_destroy(function);
    ac_context_destroy(context);
}
