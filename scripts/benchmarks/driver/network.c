/* Runs a model. A workload's name is its file, and its params are "F16" or empty. Its operands are
 * the first input and the first output. */
#include "driver.h"

#include <arm_compute/arm_compute.h>

#include <err.h>
#include <string.h>

static ac_context *context;
static ac_graph *graph;

static void check(ac_status status)
{
    if (status != AC_OK)
        errx(1, "%s", ac_error_message());
}

void driver_prepare(const workload *work)
{
    const operand *input = &work->operands[0];
    ac_list shape = {.count = input->rank};
    memcpy(shape.values, input->shape, sizeof input->shape);

    check(ac_context_create_cpu(&(ac_context_options){.threads = 1}, &context));
    check(ac_graph_create(context, &graph));
    check(ac_graph_import(graph, work->name, NULL));
    check(ac_graph_resize_input(graph, ac_graph_input(graph, 0), shape));
    if (!strcmp(work->params, "F16"))
        check(ac_graph_set_precision(graph, AC_TYPE_F16));
    check(ac_graph_prepare(graph));
    check(ac_tensor_write(ac_graph_input(graph, 0), input->data, input->bytes));
}

void driver_run(void)
{
    check(ac_graph_run(graph));
}

void driver_finish(workload *work)
{
    const operand *output = &work->operands[1];
    check(ac_tensor_read(ac_graph_output(graph, 0), output->data, output->bytes));
    ac_graph_destroy(graph);
    ac_context_destroy(context);
}
