#include "op_configure.h"

#include <string.h>

/* A set of inputs that take their other reading. From the eighth on they share one bit. */
typedef unsigned readings;
enum { LAST_BIT = 7, AS_GREY = 2 << LAST_BIT, AS_FLOATS = 4 << LAST_BIT };

static readings bit_of(int input)
{
    return 1u << (input < LAST_BIT ? input : LAST_BIT);
}

void cli_call_release(cli_call *call)
{
    ac_function_destroy(call->function);
    call->function = NULL;
    for (int i = 0; i < CLI_MAX_OPERANDS; i++) {
        ac_tensor_destroy(call->input_tensors[i]);
        ac_tensor_destroy(call->output_tensors[i]);
        call->input_tensors[i] = call->output_tensors[i] = NULL;
    }
}

static ac_tensor **tensor_of(cli_call *call, int input)
{
    int beyond = input - call->named.input_count;
    return beyond < 0 ? &call->input_tensors[input] : &call->output_tensors[beyond];
}

/* The tensors get no memory yet, so trying costs next to nothing. */
static ac_status create_inputs(cli_call *call, ac_context *context, readings chosen)
{
    for (int i = 0; i < call->inputs.count; i++) {
        const cli_input *input = &call->inputs.items[i];
        if (!input->file_count)
            continue;
        ac_tensor_info info =
            input->other_name && (chosen & bit_of(i)) ? input->other : input->info;
        if (chosen == AS_GREY && input->files[0].is_image)
            info = cli_file_as(&input->files[0], AC_FORMAT_U8);
        bool is_bias = info.type == AC_TYPE_S32 && cli_input_is_quantized(&call->inputs.items[0]);
        if ((chosen & AS_FLOATS) && (cli_input_is_quantized(input) || is_bias)) {
            info.type = AC_TYPE_F32;
            info.quantization = (ac_quantization){0};
        }
        AC_TRY(ac_tensor_create(context, &info, tensor_of(call, i)));
        /* Weights are then packed once, and not in every run that is timed. */
        if (i > 0 && i < call->named.input_count)
            AC_TRY(ac_tensor_mark_constant(call->input_tensors[i]));
    }
    return AC_OK;
}

static ac_status validate_with(cli_call *call, ac_context *context, readings chosen,
                               const ac_tensor_info *first_output)
{
    ac_named_call *named = &call->named;
    cli_call_release(call);
    AC_TRY(create_inputs(call, context, chosen));
    named->output_count = call->wanted_outputs;
    if (!call->wanted_outputs)
        AC_TRY(ac_registry_count_outputs(named, &named->output_count));
    if (named->output_count > CLI_MAX_OPERANDS)
        return ac_fail(AC_ERROR_UNSUPPORTED, "%d outputs are more than the tool's %d",
                       named->output_count, CLI_MAX_OPERANDS);
    for (int i = 0; i < named->output_count; i++)
        if (!call->output_tensors[i])
            AC_TRY(ac_tensor_create(context, i ? NULL : first_output, &call->output_tensors[i]));

    /* Optional outputs are left out where the parameters have no use for them. */
    ac_signature signature = ac_registry_signature(named->op);
    ac_status status;
    while ((status = ac_registry_configure(named, NULL)) != AC_OK && !call->wanted_outputs &&
           named->output_count <= signature.output_count &&
           named->output_count > signature.required_outputs && named->output_count > 1)
        named->output_count--;
    return status;
}

/* A quantised output needs a whole info, and has the shape that it would have with floats. */
static ac_status validate(cli_call *call, ac_context *context, readings chosen)
{
    const cli_inputs *inputs = &call->inputs;
    if (inputs->output_quantization.scale == 0)
        return validate_with(call, context, chosen, NULL);
    const ac_tensor_info *model = &inputs->items[0].info;
    ac_data_type type = cli_input_is_quantized(&inputs->items[0]) ? model->type : AC_TYPE_QASYMM8;
    if (validate_with(call, context, chosen | AS_FLOATS, NULL) == AC_OK &&
        ac_registry_configure(&call->named, &call->function) == AC_OK)
        model = ac_tensor_get_info(call->output_tensors[0]);
    ac_tensor_info info = ac_array_info(inputs->output_type ? inputs->output_type : type,
                                        ac_tensor_info_shape(model));
    info.channels = model->channels;
    info.layout = model->layout;
    info.quantization = inputs->output_quantization;
    return validate_with(call, context, chosen, &info);
}

/* Nothing was accepted: says what was wrong with the readings that the user may have meant. */
static ac_status explain_refusal(cli_call *call, ac_context *context)
{
    readings arrays = 0;
    const char *other_name = NULL;
    for (int i = call->inputs.count - 1; i >= 0; i--) {
        const cli_input *input = &call->inputs.items[i];
        if (input->other_name && !input->files[0].is_image)
            arrays |= bit_of(i), other_name = input->other_name;
    }
    char first[1024];
    ac_status status = validate(call, context, 0);
    snprintf(first, sizeof first, "%s", ac_error_message());
    if (validate(call, context, AS_GREY) == AC_OK)
        return ac_fail(status, "%s; --gray reads a colour image as grey", first);
    if (!arrays || validate(call, context, arrays) == AC_OK || !strcmp(first, ac_error_message()))
        return ac_fail(status, "%s", first);
    return ac_fail(status, "%s; read %s: %s", first, other_name, ac_error_message());
}

static ac_status choose_readings(cli_call *call, ac_context *context)
{
    readings possible = 0;
    for (int i = 0; i < call->inputs.count; i++)
        possible |= call->inputs.items[i].other_name ? bit_of(i) : 0;
    for (readings chosen = 0; chosen <= possible; chosen++)
        if ((chosen & possible) == chosen && validate(call, context, chosen) == AC_OK)
            return AC_OK;
    return explain_refusal(call, context);
}

ac_status cli_call_configure(cli_call *call, ac_context *context)
{
    ac_signature signature = ac_registry_signature(call->named.op);
    bool fills_outputs = !signature.inputs_repeat && call->inputs.count > signature.input_count;
    call->named.inputs = call->input_tensors;
    call->named.outputs = call->output_tensors;
    call->named.input_count = fills_outputs ? signature.input_count : call->inputs.count;
    AC_TRY(cli_inputs_open(&call->inputs));
    AC_TRY(choose_readings(call, context));
    for (int i = 0; i < call->inputs.count; i++)
        if (call->inputs.items[i].file_count)
            AC_TRY(cli_input_load_into(&call->inputs.items[i], *tensor_of(call, i)));
    return ac_registry_configure(&call->named, &call->function);
}
