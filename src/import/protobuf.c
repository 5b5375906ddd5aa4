#include "import/protobuf.h"

#include <string.h>

static bool take(ac_span *rest, uint64_t size, ac_span *taken)
{
    if (size > rest->size)
        return false;
    *taken = (ac_span){rest->data, (size_t)size};
    *rest = (ac_span){rest->data + size, rest->size - (size_t)size};
    return true;
}

static inline bool take_varint(ac_span *rest, uint64_t *value)
{
    ac_span byte;
    *value = 0;
    for (int shift = 0; shift < 64 && take(rest, 1, &byte); shift += 7) {
        *value |= (uint64_t)(*byte.data & 0x7f) << shift;
        if (*byte.data < 0x80)
            return true;
    }
    return false;
}

static bool take_scalar(ac_span *rest, enum ac_wire_type type, uint64_t *bits)
{
    if (type == AC_WIRE_VARINT)
        return take_varint(rest, bits);
    ac_span bytes;
    if ((type != AC_WIRE_32 && type != AC_WIRE_64) ||
        !take(rest, type == AC_WIRE_32 ? 4 : 8, &bytes))
        return false;
    *bits = 0;
    memcpy(bits, bytes.data, bytes.size);
    return true;
}

bool ac_proto_next(ac_proto *reader)
{
    if (reader->rest.size == 0 || reader->is_damaged)
        return false;
    uint64_t key, size;
    bool whole = take_varint(&reader->rest, &key) && key >> 3 != 0;
    reader->number = key >> 3;
    reader->type = key & 7;
    reader->bits = 0;
    reader->bytes = (ac_span){0};
    if (reader->type == AC_WIRE_BYTES)
        whole =
            whole && take_varint(&reader->rest, &size) && take(&reader->rest, size, &reader->bytes);
    else
        whole = whole && take_scalar(&reader->rest, reader->type, &reader->bits);
    reader->is_damaged = !whole;
    return whole;
}

bool ac_proto_seek(ac_proto *reader, uint64_t number)
{
    while (ac_proto_next(reader))
        if (reader->number == number)
            return true;
    return false;
}

bool ac_proto_is_whole(ac_span message)
{
    ac_proto reader = {.rest = message};
    ac_proto_seek(&reader, 0); /* no field has this number */
    return !reader.is_damaged;
}

size_t ac_proto_count(ac_span message, uint64_t number)
{
    size_t count = 0;
    AC_FOR_EACH_FIELD (field, message, number)
        count++;
    return count;
}

uint64_t ac_proto_bits(ac_span message, uint64_t number)
{
    uint64_t bits = 0;
    AC_FOR_EACH_FIELD (field, message, number)
        bits = field.bits;
    return bits;
}

ac_span ac_proto_bytes(ac_span message, uint64_t number)
{
    ac_span bytes = {0};
    AC_FOR_EACH_FIELD (field, message, number)
        bytes = field.bytes;
    return bytes;
}

ac_proto_scalars ac_proto_repeated(ac_span message, uint64_t number, enum ac_wire_type type)
{
    return (ac_proto_scalars){.fields.rest = message, .number = number, .type = type};
}

bool ac_proto_next_scalar(ac_proto_scalars *values, uint64_t *bits)
{
    while (values->packed.size == 0) {
        if (!ac_proto_seek(&values->fields, values->number))
            return false;
        values->packed = values->fields.bytes;
        if (values->fields.type == values->type) {
            *bits = values->fields.bits;
            return true;
        }
        values->fields.is_damaged = values->fields.type != AC_WIRE_BYTES;
    }
    values->fields.is_damaged = !take_scalar(&values->packed, values->type, bits);
    return !values->fields.is_damaged;
}
