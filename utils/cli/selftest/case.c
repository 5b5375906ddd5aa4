/* From the text of a row to a configured function, and the comparison of its results. */
#include "selftest.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_VALUES = 512 };

/* Of max |result - reference| / max |reference|. Integers must be equal. */
#define F32_TOLERANCE 1e-4
#define F16_TOLERANCE 1e-2

/* Copies the next piece of `*text`, and moves on. False if there is none. */
static bool take_piece(const char **text, const char *separators, char *piece, size_t capacity)
{
    *text += strspn(*text, separators);
    int length = (int)strcspn(*text, separators);
    snprintf(piece, capacity, "%.*s", length, *text);
    *text += length;
    return length > 0;
}

static bool is_for_function(selftest_case *each)
{
    const char *words = each->row->functions, *name = ac_registry_signature(each->op).name;
    for (char word[64]; take_piece(&words, " ", word, sizeof word);) {
        size_t length = strcspn(word, "/");
        if (length == strlen(name) && strncmp(word, name, length) == 0) {
            take_piece(&(const char *){word + length}, "/", each->only, sizeof each->only);
            return true;
        }
    }
    return false;
}

static ac_status each_choice(selftest_case *each, selftest_visitor *visit, void *user)
{
    const char *params = each->row->params, *first = strchr(params, '|');
    if (!first) {
        snprintf(each->params, sizeof each->params, "%s", params);
        return visit(user, each);
    }
    while (first[-1] != '=')
        first--;
    const char *after = first + strcspn(first, " "), *next = first;
    for (char choice[64]; next < after && take_piece(&next, "| ", choice, sizeof choice);) {
        snprintf(each->params, sizeof each->params, "%.*s%s%s", (int)(first - params), params,
                 choice, after);
        AC_TRY(visit(user, each));
    }
    return AC_OK;
}

ac_status selftest_each_case_of(const selftest_row *table, const struct ac_operator *op,
                                selftest_visitor *visit, void *user)
{
    for (const selftest_row *row = table; row->functions; row++) {
        selftest_case each = {.op = op, .row = row};
        if (!is_for_function(&each))
            continue;
        for (const char *types = row->types; take_piece(&types, " ", each.type, sizeof each.type);)
            AC_TRY(each_choice(&each, visit, user));
    }
    return AC_OK;
}

ac_status selftest_each_case(const struct ac_operator *op, selftest_visitor *visit, void *user)
{
    AC_TRY(selftest_each_case_of(selftest_vision, op, visit, user));
    AC_TRY(selftest_each_case_of(selftest_neural, op, visit, user));
    return selftest_each_case_of(selftest_others, op, visit, user);
}

/* Reads the list after `key`, if the operand has that, and returns its length. */
static int numbers_after(const char *operand, const char *key, double *numbers, int capacity)
{
    const char *text = strstr(operand, key);
    int count = 0;
    for (char *end; text && count < capacity; text = *end == ',' ? end : NULL)
        numbers[count] = strtod(text + (count ? 1 : strlen(key)), &end), count++;
    return count;
}

static ac_status read_type(const char *name, ac_tensor_info *info)
{
    for (info->type = AC_TYPE_U8; *ac_data_type_name(info->type) != '?'; info->type++)
        if (strcmp(ac_data_type_name(info->type), name) == 0)
            return AC_OK;
    for (ac_format format = AC_FORMAT_U8; *ac_format_name(format) != '?'; format++) {
        if (strcmp(ac_format_name(format), name) == 0) {
            *info = ac_image_info(format, info->shape[0], info->shape[1]);
            return AC_OK;
        }
    }
    return ac_fail(AC_ERROR_INVALID, "'%s' is neither a type nor a format", name);
}

static void quantize(const char *operand, ac_tensor_info *info, float scales[MAX_VALUES])
{
    double scale = 1.0 / 32;
    numbers_after(operand, ":scale=", &scale, 1);
    if (info->type != AC_TYPE_QSYMM8_PER_CHANNEL) {
        bool is_unsigned = info->type == AC_TYPE_QASYMM8 || info->type == AC_TYPE_QASYMM16;
        int zero_point = is_unsigned ? 120 : info->type == AC_TYPE_QASYMM8_SIGNED ? -7 : 0;
        info->quantization = (ac_quantization){.scale = (float)scale, .zero_point = zero_point};
        return;
    }
    int count = (uint64_t)info->shape[0] < MAX_VALUES ? (int)info->shape[0] : MAX_VALUES;
    for (int i = 0; i < count; i++)
        scales[i] = (float)(scale * (7 + i % 5) / 9);
    info->quantization = (ac_quantization){.scales = scales, .scale_count = count};
}

static ac_status create_operand(ac_context *context, const char *operand, const char *type,
                                ac_tensor **tensor)
{
    double shape[AC_MAX_RANK], channels = 0;
    ac_tensor_info info = {.rank = numbers_after(operand, "[", shape, AC_MAX_RANK)};
    for (int i = 0; i < info.rank; i++)
        ac_scalar_store(AC_TYPE_S64, &info.shape[i], shape[i]);
    char name[32];
    take_piece(&operand, "[", name, sizeof name);
    AC_TRY(read_type(strcmp(name, "T") == 0 ? type : name, &info));
    if (numbers_after(operand, ":channels=", &channels, 1))
        ac_scalar_store(AC_TYPE_S32, &info.channels, channels);
    if (strstr(operand, ":nchw"))
        info.layout = AC_LAYOUT_NCHW;
    if (strstr(operand, ":padded"))
        info.padding = (ac_padding){1, 2, 3, 4};
    float scales[MAX_VALUES];
    if (*ac_data_type_name(info.type) == 'Q')
        quantize(operand, &info, scales);
    return ac_tensor_create(context, &info, tensor);
}

static ac_status fill_operand(ac_tensor *tensor, const char *operand, double seed)
{
    numbers_after(operand, ":seed=", &seed, 1);
    uint64_t whole_seed;
    ac_scalar_store(AC_TYPE_U64, &whole_seed, seed);
    double numbers[MAX_VALUES] = {0};
    int count = numbers_after(operand, ":values=", numbers, MAX_VALUES);
    if (count == 0) {
        numbers_after(operand, ":range=", numbers, 2);
        return ac_tensor_fill_random(tensor, whole_seed, numbers[0], numbers[1]);
    }
    const ac_tensor_info *info = ac_tensor_get_info(tensor);
    size_t size = ac_data_type_size(info->type);
    void *values;
    AC_TRY(ac_tensor_map(tensor, AC_ACCESS_WRITE, &values));
    for (size_t i = 0; i < ac_tensor_info_dense_size(info) / size; i++)
        ac_scalar_store(info->type, (char *)values + i * size, numbers[i % count]);
    return ac_tensor_unmap(tensor);
}

static ac_status create_output(ac_context *context, ac_tensor *model, ac_tensor **output)
{
    if (!model)
        return ac_tensor_create(context, NULL, output);
    const ac_tensor_info *given = ac_tensor_get_info(model);
    ac_tensor_info info = ac_array_info(given->type, ac_tensor_info_shape(given));
    info.channels = given->channels;
    info.format = given->format;
    info.layout = given->layout;
    info.quantization = given->quantization;
    return ac_tensor_create(context, &info, output);
}

static ac_status create_given(const selftest_case *each, ac_context *context, selftest_run *run)
{
    bool is_output = false;
    const char *rest = each->row->operands;
    for (char operand[SELFTEST_TEXT_BYTES]; take_piece(&rest, " ", operand, sizeof operand);) {
        if (*operand == '>') {
            is_output = true;
            continue;
        }
        int index = is_output ? run->output_count++ : run->input_count++;
        if (index == SELFTEST_MAX_OPERANDS)
            return ac_fail(AC_ERROR_INVALID, "the case has too many operands");
        ac_tensor **tensor = is_output ? &run->outputs[index] : &run->inputs[index];
        if (*operand == '-' || *operand == '?')
            continue;
        AC_TRY(create_operand(context, operand, each->type, tensor));
        if (!each->most_filled_bytes ||
            ac_tensor_info_dense_size(ac_tensor_get_info(*tensor)) <= each->most_filled_bytes)
            AC_TRY(fill_operand(*tensor, operand, run->input_count + run->output_count));
        if (!is_output && index > 0 && !strstr(operand, ":variable"))
            AC_TRY(ac_tensor_mark_constant(*tensor));
    }
    return AC_OK;
}

ac_status selftest_configure(const selftest_case *each, ac_context *context,
                             const char *implementation, const selftest_run *reference,
                             selftest_run *run)
{
    *run = (selftest_run){0};
    AC_TRY(create_given(each, context, run));
    ac_named_call call = {each->op,     each->params,     implementation,   run->inputs,
                          run->outputs, run->input_count, run->output_count};
    if (call.output_count == 0)
        AC_TRY(ac_registry_count_outputs(&call, &call.output_count));
    if (call.output_count > SELFTEST_MAX_OPERANDS)
        return ac_fail(AC_ERROR_INVALID, "the case has %d outputs", call.output_count);
    run->output_count = call.output_count;
    for (int i = 0; i < run->output_count; i++)
        if (!run->outputs[i])
            AC_TRY(
                create_output(context, reference ? reference->outputs[i] : NULL, &run->outputs[i]));
    return ac_registry_configure(&call, &run->function);
}

/* Only fill_border writes it. */
static ac_status compare_padding(ac_tensor *actual, ac_tensor *expected)
{
    const ac_tensor_info *info = ac_tensor_get_info(actual);
    void *ours, *theirs;
    AC_TRY(ac_tensor_map(actual, AC_ACCESS_READ, &ours));
    AC_TRY(ac_tensor_map(expected, AC_ACCESS_READ, &theirs));
    size_t before = ac_tensor_info_first_element_offset(info);
    bool is_equal = memcmp((char *)ours - before, (char *)theirs - before,
                           ac_tensor_info_total_size(info)) == 0;
    AC_TRY(ac_tensor_unmap(actual));
    AC_TRY(ac_tensor_unmap(expected));
    return is_equal ? AC_OK : ac_fail(AC_ERROR_INVALID, "its padding differs");
}

static ac_status compare_output(ac_tensor *actual, ac_tensor *expected, double slack)
{
    const ac_tensor_info *info = ac_tensor_get_info(actual);
    if (ac_tensor_info_has_padding(info))
        return compare_padding(actual, expected);
    ac_tensor_difference difference;
    AC_TRY(ac_tensor_compare(actual, expected, &difference));
    if (difference.max_difference <= slack)
        return AC_OK;
    double tolerance = info->type == AC_TYPE_F32   ? F32_TOLERANCE
                       : info->type == AC_TYPE_F16 ? F16_TOLERANCE
                                                   : 0;
    return ac_tensor_check_close(actual, expected, tolerance);
}

ac_status selftest_compare(const selftest_case *each, const selftest_run *run,
                           const selftest_run *reference)
{
    for (int i = 0; i < run->output_count; i++) {
        ac_status status = compare_output(run->outputs[i], reference->outputs[i], each->row->slack);
        if (status != AC_OK)
            return ac_fail(status, "output %d: %s", i, ac_error_message());
    }
    return AC_OK;
}

void selftest_release(selftest_run *run)
{
    ac_function_destroy(run->function);
    for (int i = 0; i < SELFTEST_MAX_OPERANDS; i++) {
        ac_tensor_destroy(run->inputs[i]);
        ac_tensor_destroy(run->outputs[i]);
    }
}
