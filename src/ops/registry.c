#include "ops/registry.h"

#include <arm_compute/functions/by_name.h>

#include "core/printer.h"
#include "ops/operators.h"
#include "runtime/function.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 63, MAX_SUGGESTIONS = 6 };

static const ac_operator *const operators[] = {
#define OPERATOR(name) &ac_op_##name,
#include "ops/operator_list.h"
#undef OPERATOR
};

/* For what is needed only during a call, before there is a context. */
static const ac_allocator heap;

const ac_operator *ac_registry_at(int index)
{
    return index >= 0 && index < AC_COUNT(operators) ? operators[index] : NULL;
}

/* Leaving off the end of the name is one edit. */
static int edit_distance(const char *typed, const char *name)
{
    int length = (int)strnlen(typed, LONGEST_NAME), row[LONGEST_NAME + 1];
    for (int i = 0; i <= length; i++)
        row[i] = i;
    int shortened = LONGEST_NAME;
    for (; *name; name++) {
        shortened = length > 3 ? (int)ac_min(shortened, row[length] + 1) : shortened;
        int diagonal = row[0]++;
        for (int i = 1; i <= length; i++) {
            int replaced = diagonal + (tolower((unsigned char)typed[i - 1]) != *name);
            diagonal = row[i];
            row[i] = (int)ac_min(replaced, ac_min(row[i], row[i - 1]) + 1);
        }
    }
    return (int)ac_min(row[length], shortened);
}

/* A name that contains the other is as near as one with two slips. */
static int distance(const char *typed, const char *name)
{
    bool contains = strlen(typed) > 2 && (strcasestr(name, typed) || strcasestr(typed, name));
    return (int)ac_min(edit_distance(typed, name), contains ? 2 : LONGEST_NAME);
}

static ac_status refuse_name(const char *name)
{
    char similar[MAX_SUGGESTIONS * (LONGEST_NAME + 2)];
    ac_text text = ac_text_in(similar, sizeof similar);
    for (int wanted = 0, found = 0; wanted <= 2; wanted++)
        for (int i = 0; i < AC_COUNT(operators) && found < MAX_SUGGESTIONS; i++)
            if (distance(name, operators[i]->name) == wanted)
                ac_text_append(&text, "%s%s", found++ ? ", " : "", operators[i]->name);
    return AC_INVALID("there is no function '%.200s'; %s%s", name,
                      text.length ? "similar names: " : "`arm-compute op` lists them", similar);
}

ac_status ac_registry_find(const char *name, const ac_operator **op)
{
    for (int i = 0; i < AC_COUNT(operators); i++) {
        if (strcmp(operators[i]->name, name) == 0) {
            *op = operators[i];
            return AC_OK;
        }
    }
    return refuse_name(name);
}

static int required_count(const char *names)
{
    int count = ac_operand_count(names);
    while (count > 0 && ac_operand_name_at(names, count - 1).optional)
        count--;
    return count;
}

ac_signature ac_registry_signature(const ac_operator *op)
{
    return (ac_signature){
        .name = op->name,
        .inputs = op->inputs,
        .outputs = op->outputs,
        .input_count = ac_operand_count(op->inputs),
        .output_count = ac_operand_count(op->outputs),
        .required_inputs = required_count(op->inputs),
        .required_outputs = required_count(op->outputs),
        .inputs_repeat = strchr(op->inputs, '+') != NULL,
        .updates_outputs = op->traits & AC_TRAIT_UPDATES_OUTPUTS,
    };
}

ac_implementation_id ac_registry_implementation(const ac_operator *op, int index)
{
    const ac_implementation *found = op->implementations[index];
    return found ? (ac_implementation_id){found->name, found->target, found}
                 : (ac_implementation_id){0};
}

int ac_registry_chosen(const ac_function *function)
{
    for (int i = 0; function->op->implementations[i]; i++)
        if (function->op->implementations[i] == function->implementation)
            return i;
    return -1;
}

ac_context_facts ac_registry_context_facts(const ac_context *context)
{
    ac_caches caches = ac_caches_of(context);
    return (ac_context_facts){context->host->features, caches.l1, caches.l2};
}

static void append_implementations(ac_text *text, const ac_operator *op)
{
    for (const ac_implementation *const *each = op->implementations; *each; each++)
        ac_text_append(text, "%s%s (%s)", each == op->implementations ? "" : ", ", (*each)->name,
                       ac_target_name((*each)->target));
}

void ac_registry_print(ac_output output, const ac_operator *op)
{
    ac_text text = ac_text_to(output);
    ac_text_append(&text, "%s\ninputs: %s\noutputs: %s%s\nimplementations: ", op->name, op->inputs,
                   op->outputs, op->traits & AC_TRAIT_UPDATES_OUTPUTS ? " (also read)" : "");
    append_implementations(&text, op);
    ac_text_append(&text, "\nkeys:%s\n", op->fields && op->fields->name ? "" : " none");
    for (const ac_field *field = op->fields; field && field->name; field++) {
        ac_text_append(&text, "  %-23s ", field->name);
        ac_field_describe(field, &text);
        ac_text_append(&text, "\n");
    }
}

void ac_registry_print_output_name(ac_output output, const ac_operator *op, int index)
{
    ac_text text = ac_text_to(output);
    ac_text_append(&text, "%s", ac_operand_name_at(op->outputs, index).text);
}

static ac_status check_implementation(const ac_operator *op, const char *name)
{
    for (const ac_implementation *const *each = op->implementations; *each; each++)
        if (strcmp((*each)->name, name) == 0)
            return AC_OK;
    char names[512];
    ac_text text = ac_text_in(names, sizeof names);
    append_implementations(&text, op);
    return AC_INVALID("'%.200s' is not among its implementations: %s", name, names);
}

/* The caller releases `*params` to the heap, even after a failure. */
static ac_status read_text(const ac_named_call *call, void **params)
{
    *params = ac_allocate_zeroed(&heap, ac_params_size(call->op) + 1);
    if (!*params)
        return AC_ERROR_OUT_OF_MEMORY;
    ac_status status = ac_fields_parse(call->op->fields, call->params, *params);
    if (status == AC_OK && call->implementation)
        status = check_implementation(call->op, call->implementation);
    return ac_blame(call->op->name, status);
}

ac_status ac_registry_check_text(const ac_named_call *call)
{
    void *params;
    ac_status status = read_text(call, &params);
    ac_release(&heap, params);
    return status;
}

static ac_status ask_for_count(const ac_named_call *named, const void *params, int *count)
{
    const ac_operator *op = named->op;
    ac_call call = {.op = op, .params = params};
    call.input_count = (int)ac_max(named->input_count, ac_operand_count(op->inputs));
    call.inputs = ac_allocate_zeroed(&heap, ((size_t)call.input_count + 1) * sizeof(ac_operand));
    if (!call.inputs)
        return AC_ERROR_OUT_OF_MEMORY;
    ac_status status = ac_fields_check(op->fields, params);
    for (int i = 0; i < call.input_count; i++) {
        ac_operand_name name = ac_operand_name_at(op->inputs, i);
        if (i < named->input_count && named->inputs[i])
            call.inputs[i] = (ac_operand){.present = true, .info = named->inputs[i]->info};
        else if (!name.optional)
            status = AC_INVALID("%s is missing", name.text);
    }
    if (status == AC_OK) /* of a count that makes no sense, `infer` will say why */
        *count = (int)ac_max(op->count_outputs(&call), required_count(op->outputs));
    ac_release(&heap, call.inputs);
    return ac_blame(op->name, status);
}

ac_status ac_registry_count_outputs(const ac_named_call *call, int *count)
{
    *count = ac_operand_count(call->op->outputs);
    if (!call->op->count_outputs)
        return AC_OK;
    void *params;
    ac_status status = read_text(call, &params);
    if (status == AC_OK)
        status = ask_for_count(call, params, count);
    ac_release(&heap, params);
    return status;
}

ac_status ac_registry_configure(const ac_named_call *call, ac_function **function)
{
    void *params;
    ac_status status = read_text(call, &params);
    ac_request request = {
        .op = call->op,
        .params = params,
        .inputs = {call->input_count, call->inputs},
        .outputs = {call->output_count, call->outputs},
        .implementation = call->implementation,
    };
    if (status == AC_OK)
        status = ac_configure_request(&request, function);
    ac_release(&heap, params);
    return status;
}

ac_status ac_configure_by_name(const char *name, ac_tensor *const *inputs, int input_count,
                               ac_tensor *const *outputs, int output_count, const char *params,
                               ac_function **function)
{
    AC_REQUIRE(name);
    AC_REQUIRE(outputs);
    if (input_count != 0)
        AC_REQUIRE(inputs);
    if (input_count < 0 || output_count < 0)
        return AC_INVALID("%s: there are %d inputs and %d outputs", __func__, input_count,
                          output_count);
    ac_named_call call = {NULL, params, NULL, inputs, outputs, input_count, output_count};
    AC_TRY(ac_registry_find(name, &call.op));
    return ac_registry_configure(&call, function);
}
