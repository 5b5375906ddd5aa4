/* Changes one field of a message, at any depth, and mends the lengths around it. */
#include "import/protobuf.h"
#include "base/common.h"
#include "fuzz/engine/mutators.h"

#include <string.h>

enum { ROOM = 1 << 15, DEEPEST = 8, NUMBERS = 16, DONORS = 4, DONOR_BYTES = 96, HEAVIEST = 80 };

typedef struct buffer {
    uint8_t data[ROOM];
    size_t size;
} buffer;

/* Fields of earlier inputs, by depth and number: operators' names, attributes, whole nodes. */
static struct donor {
    uint8_t data[DONOR_BYTES];
    size_t size;
} donors[DEEPEST][NUMBERS][DONORS];

static void put(buffer *out, const uint8_t *data, size_t size)
{
    if (size && size <= ROOM - out->size)
        memcpy(out->data + (out->size += size) - size, data, size);
}

static void put_varint(buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        put(out, &(uint8_t){(uint8_t)(value | 0x80)}, 1);
    put(out, &(uint8_t){(uint8_t)value}, 1);
}

/* Picks a field, a long one more often, and returns all its bytes. */
static ac_span pick(ac_span message, int depth, ac_proto *picked, random_state *random)
{
    ac_span result = {message.data, 0};
    ac_proto reader = {.rest = message};
    uint64_t total = 0;
    for (const uint8_t *start = message.data; ac_proto_next(&reader); start = reader.rest.data) {
        size_t size = (size_t)(reader.rest.data - start), weight = 8 + ac_min(size, HEAVIEST);
        if (random_bits(random) % (total += weight) < weight)
            result = (ac_span){start, size}, *picked = reader;
        struct donor *donor = &donors[depth][reader.number % NUMBERS][random_bits(random) % DONORS];
        if (size <= DONOR_BYTES && random_int(random, 0, 3) == 0)
            memcpy(donor->data, start, donor->size = size);
    }
    return result;
}

static void mutate_message(ac_span message, int depth, buffer *out, random_state *random);

static void mutate_value(const ac_proto *field, int depth, buffer *out, random_state *random)
{
    static buffer inner[DEEPEST];
    put_varint(out, field->number << 3 | field->type);
    if (field->type == AC_WIRE_VARINT) {
        put_varint(out, (uint64_t)awkward_integer(random));
    } else if (field->type != AC_WIRE_BYTES) {
        float reals[] = {awkward_real(random), awkward_real(random)};
        put(out, (const uint8_t *)reals, field->type == AC_WIRE_32 ? 4 : 8);
    } else {
        buffer *bytes = &inner[depth];
        bytes->size = 0;
        if (field->bytes.size && depth + 1 < DEEPEST && ac_proto_is_whole(field->bytes)) {
            mutate_message(field->bytes, depth + 1, bytes, random);
        } else {
            put(bytes, field->bytes.data, field->bytes.size);
            bytes->size = mutate_words(bytes->data, bytes->size, bytes->size + 4, random);
        }
        put_varint(out, bytes->size);
        put(out, bytes->data, bytes->size);
    }
}

static void mutate_message(ac_span message, int depth, buffer *out, random_state *random)
{
    ac_proto field = {0};
    ac_span own = pick(message, depth, &field, random);
    const struct donor *donor =
        &donors[depth][field.number % NUMBERS][random_bits(random) % DONORS];
    put(out, message.data, (size_t)(own.data - message.data));
    switch (random_int(random, depth ? 0 : 5, 19)) {
    case 0: break;
    case 1: put(out, own.data, own.size), put(out, own.data, own.size); break;
    case 2: put(out, own.data, own.size), put(out, donor->data, donor->size); break;
    case 3:
    case 4: put(out, donor->data, donor->size); break;
    default: mutate_value(&field, depth, out, random);
    }
    put(out, field.rest.data, field.rest.size);
}

/* ONNX has a size in field 1 of a tensor and of a declared axis alike. */
static void change_shared_size(uint8_t *data, size_t size, random_state *random)
{
    int old = random_int(random, 2, 8), new = random_int(random, 0, 1) * random_int(random, 0, 3);
    for (size_t i = 1; i < size; i++)
        if (data[i - 1] == (1 << 3 | AC_WIRE_VARINT) && data[i] == old)
            data[i] = (uint8_t)new;
}

size_t mutate_protobuf(uint8_t *data, size_t size, size_t capacity, random_state *random)
{
    static buffer out;
    ac_span message = {data, size};
    if (!size || !ac_proto_is_whole(message))
        return LLVMFuzzerMutate(data, size, capacity);
    if (random_int(random, 0, 9) == 0)
        change_shared_size(data, size, random);
    out.size = 0;
    mutate_message(message, 0, &out, random);
    if (out.size > capacity)
        return size;
    memcpy(data, out.data, out.size);
    return out.size;
}
