/* The operations of networks in half arithmetic. They round once, and so give what F32 would. */
#include "backends/cpu/f16.h"
#include "ops/math/arithmetic/arithmetic.h"

static ac_elementwise_kernel *kernel_of(const ac_call *call, ac_arithmetic operation)
{
    const ac_f16_elementwise_kernels *kernels = AC_KERNEL(call, ac_f16_elementwise);
    switch (operation) {
    case AC_ADD: return kernels->add;
    case AC_SUBTRACT: return kernels->subtract;
    case AC_MULTIPLY: return kernels->multiply;
    case AC_MINIMUM: return kernels->minimum;
    case AC_MAXIMUM: return kernels->maximum;
    default: return NULL;
    }
}

static const char *plan(ac_call *call)
{
    ac_f16_bounds *bounds = call->state;
    ac_arithmetic_task task = ac_arithmetic_task_of(call);
    const char *reason = ac_f16_declines(call);
    bool is_plain =
        ac_activation_bounds(task.activation, &bounds->low, &bounds->high) && task.scale == 1;
    return reason || (is_plain && kernel_of(call, task.operation)) ? reason
                                                                   : "this operation needs F32";
}

static ac_status run(const ac_call *call)
{
    ac_arithmetic_task task = ac_arithmetic_task_of(call);
    ac_elementwise_run(call,
                       &(ac_elementwise){kernel_of(call, task.operation), call->state,
                                         .dst = &call->outputs[0], .sources = {task.a, task.b}});
    return AC_OK;
}

const ac_implementation ac_arithmetic_f16_cpu = {
    .name = "f16_elementwise",
    .strides = {AC_STRIDES_ANY, AC_STRIDES_ANY},
    .f16 = AC_F16_ONLY,
    .state_size = sizeof(ac_f16_bounds),
    .plan = plan,
    .run = run,
};
