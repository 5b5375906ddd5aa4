/* Runs an F32 graph in F16. The products change type, and so does what only carries values from one
 * product to the next. All else stays F32: what comes before the first product or after the last,
 * and whatever leads to a shape, an index or a box. */
#include <arm_compute/functions/cast.h>
#include <arm_compute/functions/reduction.h>

#include "core/loop.h"
#include "graph/passes/rewrite.h"
#include "ops/neural/attention/attention.h"

#include <math.h>

#define LARGEST_HALF 65504.0f
#define LEAST_NORMAL_HALF 0x1p-14f

typedef struct value_notes {
    bool is_half;    /* its node runs in F16 */
    bool needs_f32;  /* a node that stays F32 reads it */
    ac_tensor *twin; /* the same values in F16 */
} value_notes;

typedef struct pass {
    ac_recording *recording;
    value_notes *notes; /* of the values that there were at the start ... */
    int count;          /* ... which were this many */
} pass;

static value_notes *notes_of(const pass *self, const ac_tensor *tensor)
{
    const ac_value *value = ac_value_in(self->recording, tensor);
    return value ? &self->notes[value->index] : NULL;
}

/* A `type` parameter fixes the output's type, so such a node cannot follow. */
static bool follows_f16(const ac_node *node)
{
    const ac_field *type = ac_field_find(node->op->fields, "type");
    return ac_has_trait(node, AC_TRAIT_FOLLOWS_F16) &&
           !(type && *(const int *)ac_advance(node->params, type->offset));
}

/* The statistics of a batch normalisation stay F32: a variance needs its range, and they are few.
 * So does the bias of attention, which may mask with -FLT_MAX. */
static bool changes_type(const ac_node *node, int index)
{
    bool is_statistic =
        node->op == &ac_op_batch_normalization && index > 0 && index < node->input_count;
    bool is_score_bias = node->op == &ac_op_attention && index == AC_ATTENTION_BIAS;
    return ac_is_f32(node->inputs[index]) && !is_statistic && !is_score_bias;
}

/* Attention over keys that outlive the run stays F32, or each step would convert all of them. */
static bool reads_cache(const pass *self, const ac_node *node)
{
    if (node->op != &ac_op_attention)
        return false;
    const ac_value *keys = ac_value_in(self->recording, node->inputs[AC_ATTENTION_KEYS]);
    return !keys || keys->is_kept || node->inputs[AC_ATTENTION_PAST_KEYS];
}

static ac_status scan_finite_values(ac_tensor *constant, float *largest)
{
    void *start;
    AC_TRY(ac_storage_map(constant->storage, false, &start));
    ac_loop loop = ac_loop_over(1, (const ac_tensor_info *[]){&constant->info});
    int64_t width = loop.shape[loop.rank - 1];
    ptrdiff_t step = loop.strides[0][loop.rank - 1];
    ac_cursor cursor = {0};
    float most = 0;
    for (int64_t done = 0; done < ac_loop_size(&loop); done += width) {
        const char *row = ac_advance(start, (ptrdiff_t)constant->offset + cursor.offsets[0]);
        for (int64_t x = 0; x < width; x++) {
            float size = fabsf(*(const float *)(row + x * step));
            if (__builtin_expect(size > most, false) && size < INFINITY)
                most = size;
        }
        ac_cursor_advance(&cursor, &loop);
    }
    *largest = most;
    return ac_storage_unmap(constant->storage);
}

/* Of the finite values. Weights that can be shed are measured by folds: those are cached, so a
 * later plan need not make the weights again. */
static ac_status largest_magnitude(const pass *self, ac_tensor *constant, float *largest)
{
    if (!constant->storage->origin || ac_tensor_info_elements(&constant->info) == 0)
        return scan_finite_values(constant, largest);
    float extremes[2];
    for (int i = 0; i < 2; i++) {
        ac_reduction_operation_params params = {.kind = i ? AC_REDUCTION_MAX : AC_REDUCTION_MIN};
        ac_tensor *found;
        AC_TRY(ac_fold_constants(self->recording, &ac_op_reduction_operation, AC_TENSORS(constant),
                                 &params, &found));
        extremes[i] = ac_scalar_of(found);
    }
    *largest = fmaxf(-extremes[0], extremes[1]);
    return isfinite(extremes[1] - extremes[0]) ? AC_OK : scan_finite_values(constant, largest);
}

/* A node stays F32 if one of its constants would overflow in F16, as a mask may, or vanish, as an
 * epsilon may. */
static ac_status can_be_half(const pass *self, const ac_node *node, bool *can)
{
    bool is_product = ac_has_trait(node, AC_TRAIT_PRODUCT), has_half_input = false;
    *can = ac_is_f32(node->outputs[0]) && (is_product || follows_f16(node)) &&
           !reads_cache(self, node);
    for (int i = 0; *can && i < node->input_count; i++) {
        if (!changes_type(node, i))
            continue;
        const value_notes *notes = notes_of(self, node->inputs[i]);
        if (node->inputs[i]->storage->constant) {
            float largest;
            AC_TRY(largest_magnitude(self, node->inputs[i], &largest));
            bool is_harmless = largest == 0 || (is_product && i == AC_BIAS);
            *can = largest <= LARGEST_HALF && (largest >= LEAST_NORMAL_HALF || is_harmless);
        } else {
            has_half_input = *can = is_product || (notes && notes->is_half);
        }
    }
    *can &= has_half_input;
    return AC_OK;
}

static void mark_outputs(const pass *self, const ac_node *node, bool is_half)
{
    for (int i = 0; i < node->output_count; i++)
        if (notes_of(self, node->outputs[i]))
            notes_of(self, node->outputs[i])->is_half = is_half;
}

static bool is_half(const pass *self, const ac_node *node)
{
    const value_notes *notes = notes_of(self, node->outputs[0]);
    return notes && notes->is_half;
}

static bool must_be_precise(const pass *self, const ac_node *node)
{
    for (int i = 0; i < node->output_count; i++) {
        const ac_value *value = ac_value_in(self->recording, node->outputs[i]);
        if (node->outputs[i] && (!value || value->is_kept || self->notes[value->index].needs_f32))
            return true;
    }
    return false;
}

/* Whether a node joins several results of products in F16, or views of them, which nothing else
 * reads. It changes no value by staying F16, and then one cast serves for all its parts. */
static bool joins_products(const pass *self, const ac_node *node)
{
    bool joins = node->op == &ac_op_concatenate && node->input_count > 1;
    for (int i = 0; joins && i < node->input_count; i++) {
        const ac_node *source = NULL;
        for (const ac_tensor *part = node->inputs[i]; ac_is_private(self->recording, part);
             part = source->inputs[0]) {
            source = ac_value_in(self->recording, part)->producer;
            if (!source || !source->op->view || source->output_count > 1)
                break;
        }
        joins = source && ac_has_trait(source, AC_TRAIT_PRODUCT) && is_half(self, source);
    }
    return joins;
}

/* F16 spreads forwards from the products, and the need for F32 then spreads back to them. */
static ac_status choose_nodes(const pass *self)
{
    AC_FOR_EACH_NODE (node, self->recording) {
        bool can;
        AC_TRY(can_be_half(self, node, &can));
        mark_outputs(self, node, can);
    }
    bool on_device = ac_context_is_device(self->recording->context);
    AC_FOR_EACH_NODE_BACKWARDS (node, self->recording) {
        if (!ac_has_trait(node, AC_TRAIT_PRODUCT) && must_be_precise(self, node) &&
            !(on_device && joins_products(self, node)))
            mark_outputs(self, node, false);
        for (int i = 0; !is_half(self, node) && i < node->input_count; i++)
            if (notes_of(self, node->inputs[i]))
                notes_of(self, node->inputs[i])->needs_f32 = true;
    }
    return AC_OK;
}

/* The result of this pass's cast of a tensor that has no notes, such as the graph's input, unless a
 * node has written that memory since. */
static ac_tensor *earlier_twin(const pass *self, const ac_tensor *tensor)
{
    AC_FOR_EACH_NODE_BACKWARDS (node, self->recording) {
        for (int i = 0; i < node->output_count; i++)
            if (node->outputs[i] && node->outputs[i]->storage == tensor->storage)
                return NULL;
        const ac_value *result = ac_value_in(self->recording, node->outputs[0]);
        if (node->op == &ac_op_cast && node->inputs[0] == tensor && result &&
            result->index >= self->count && result->tensor->info.type == AC_TYPE_F16)
            return result->tensor;
    }
    return NULL;
}

/* This converts a constant at once, and appends a node for any other tensor. */
static ac_status narrow(const pass *self, const ac_node *reader, ac_tensor *tensor,
                        ac_tensor **twin)
{
    value_notes *notes = notes_of(self, tensor);
    *twin = notes ? notes->twin : tensor->storage->constant ? NULL : earlier_twin(self, tensor);
    if (*twin)
        return AC_OK;
    AC_TRY(ac_recording_add_value(self->recording, reader->name, NULL, twin));
    ac_value_of(*twin)->like = tensor;
    if (notes)
        notes->twin = *twin;
    return ac_record(self->recording, &ac_op_cast, AC_TENSORS(tensor), AC_TENSORS(*twin),
                     &(ac_cast_params){.type = AC_TYPE_F16});
}

/* Gives an output an F16 twin, and appends the node that widens it for whoever wants F32. */
static ac_status replace_output(const pass *self, ac_node *node, int index)
{
    ac_tensor *wide = node->outputs[index], *twin;
    ac_tensor_info info = ac_info_retyped(&wide->info, AC_TYPE_F16);
    AC_TRY(ac_recording_add_value(self->recording, node->name, &info, &twin));
    ac_value_of(twin)->like = wide;
    ac_value_of(twin)->has_given_info = ac_has_given_info(self->recording, wide);
    if (notes_of(self, wide))
        notes_of(self, wide)->twin = twin;
    AC_TRY(ac_record(self->recording, &ac_op_cast, AC_TENSORS(twin), AC_TENSORS(wide),
                     &(ac_cast_params){.type = AC_TYPE_F32}));
    ac_node_set_output(self->recording, node, index, twin);
    return AC_OK;
}

/* Every node moves to the end of the list in turn, so that casts can come between them. */
static ac_status convert_node(const pass *self, ac_node *node)
{
    bool converts = is_half(self, node);
    for (int i = 0; converts && i < node->input_count; i++) {
        ac_tensor *twin;
        if (!changes_type(node, i))
            continue;
        AC_TRY(narrow(self, node, node->inputs[i], &twin));
        ac_node_set(&node->inputs[i], twin);
    }
    AC_TRY(ac_recording_add_node(self->recording, node));
    ac_recording_remove(self->recording, node);
    node = ac_node_at(self->recording, self->recording->nodes.count - 1);
    for (int i = 0; converts && i < node->output_count; i++)
        if (ac_is_f32(node->outputs[i]))
            AC_TRY(replace_output(self, node, i));
    return AC_OK;
}

ac_status ac_convert_to_half(ac_recording *recording)
{
    ac_remove_dead_nodes(recording);
    size_t bytes = ((size_t)recording->values.count + 1) * sizeof(value_notes);
    pass self = {recording, ac_context_new(recording->context, bytes), recording->values.count};
    ac_status status = self.notes ? choose_nodes(&self) : AC_ERROR_OUT_OF_MEMORY;
    AC_FOR_EACH_NODE (node, recording)
        status = status == AC_OK ? convert_node(&self, node) : status;
    ac_context_delete(recording->context, self.notes);
    ac_remove_dead_nodes(recording);
    return status;
}
