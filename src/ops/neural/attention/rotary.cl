/* The rotary embedding. A work-item writes two values of a row: a pair, or two that are copied. */

/* `form` is the rotated values, whether pairs are neighbours, whether each value has an angle, and
 * the size of a row. */
INLINE void rotate_pair(global T *dst, const global T *src, const global T *cosines,
                        const global T *sines, int4 form, int pair)
{
    bool turns = 2 * pair < form.x, are_neighbours = form.y || !turns;
    int first = are_neighbours ? 2 * pair : pair;
    int second = min(first + (are_neighbours ? 1 : form.x / 2), form.w - 1);
    float a = LOAD(T, src + first), b = LOAD(T, src + second);
    if (turns) {
        int of_a = form.z ? first : pair, of_b = form.z ? second : pair;
        float turned = a * LOAD(T, cosines + of_a) - b * LOAD(T, sines + of_a);
        b = b * LOAD(T, cosines + of_b) + a * LOAD(T, sines + of_b);
        a = turned;
    }
    STORE(T, a, dst + first);
    STORE(T, b, dst + second);
}

/* As OPEN_TENSOR, for one whose axes of size 1 broadcast. */
#define OPEN_HEADS(name)                                                                           \
    const tensor name = {name##_buffer + name##_offset, name##_shape,                              \
                         name##_strides & (name##_shape > 1)}

#define ROW_OF_HEAD(type, operand, batch, head, row)                                               \
    ((global type *)tensor_at(operand, batch, head, row, 0))

kernel void rotary_embedding(GRID, TENSOR(src), TENSOR(cosines), TENSOR(sines), TENSOR(dst),
                             int4 form)
{
    GUARD_WANTED(rotary_embedding);
    GUARD_GRID();
    OPEN_HEADS(src);
    OPEN_HEADS(cosines);
    OPEN_HEADS(sines);
    OPEN_HEADS(dst);
    int row = get_global_id(1), batch = quotient(get_global_id(2), dst.shape.z);
    int head = get_global_id(2) - batch * dst.shape.z;
    rotate_pair(ROW_OF_HEAD(T, dst, batch, head, row), ROW_OF_HEAD(T, src, batch, head, row),
                ROW_OF_HEAD(T, cosines, batch, head, row), ROW_OF_HEAD(T, sines, batch, head, row),
                form, get_global_id(0));
}
