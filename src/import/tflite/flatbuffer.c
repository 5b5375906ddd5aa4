#include "import/tflite/flatbuffer.h"

#include <string.h>

enum { OFFSET_WIDTH = 4 };
enum { FLEX_INTEGER = 1, FLEX_UNSIGNED = 2, FLEX_FLOAT = 3, FLEX_MAP = 9, FLEX_BOOLEAN = 26 };

static bool expect(ac_flatbuffer *buffer, bool condition)
{
    buffer->is_damaged |= !condition;
    return condition;
}

ac_span ac_flat_range(ac_flatbuffer *buffer, uint64_t place, uint64_t size)
{
    if (!expect(buffer, place <= buffer->bytes.size && size <= buffer->bytes.size - place) || !size)
        return (ac_span){0};
    return (ac_span){buffer->bytes.data + place, (size_t)size};
}

static uint64_t read_unsigned(ac_flatbuffer *buffer, uint64_t place, uint64_t width)
{
    ac_span bytes = ac_flat_range(buffer, place, width);
    uint64_t bits = 0;
    for (size_t i = bytes.size; i-- > 0;)
        bits = bits << 8 | bytes.data[i];
    return bits;
}

static int64_t read_signed(ac_flatbuffer *buffer, uint64_t place, uint64_t width)
{
    uint64_t sign = (uint64_t)1 << (8 * width - 1) % 64;
    return (int64_t)((read_unsigned(buffer, place, width) ^ sign) - sign);
}

static uint64_t follow(ac_flatbuffer *buffer, uint64_t place)
{
    return place + read_unsigned(buffer, place, OFFSET_WIDTH);
}

ac_flat_table ac_flat_root(ac_flatbuffer *buffer)
{
    return (ac_flat_table){buffer, follow(buffer, 0)};
}

/* 0 if it is absent. A table leads to a list of its size, the table's, and each field's place. */
static uint64_t place_of(ac_flat_table table, int field)
{
    if (!table.place)
        return 0;
    uint64_t list = table.place - (uint64_t)read_signed(table.buffer, table.place, OFFSET_WIDTH);
    uint64_t entry = 4 + 2 * (uint64_t)field;
    if (entry >= read_unsigned(table.buffer, list, 2))
        return 0;
    uint64_t offset = read_unsigned(table.buffer, list + entry, 2);
    return offset ? table.place + offset : 0;
}

bool ac_flat_has(ac_flat_table table, int field)
{
    return place_of(table, field) != 0;
}

int64_t ac_flat_integer(ac_flat_table table, int field, int width)
{
    uint64_t place = place_of(table, field);
    return place ? read_signed(table.buffer, place, width) : 0;
}

ac_flat_table ac_flat_child(ac_flat_table table, int field)
{
    uint64_t place = place_of(table, field);
    return (ac_flat_table){table.buffer, place ? follow(table.buffer, place) : 0};
}

ac_flat_vector ac_flat_list(ac_flat_table table, int field, int width)
{
    uint64_t place = ac_flat_child(table, field).place;
    uint64_t count = place ? read_unsigned(table.buffer, place, OFFSET_WIDTH) : 0;
    if (!expect(table.buffer, count <= INT32_MAX) ||
        !ac_flat_range(table.buffer, place + OFFSET_WIDTH, count * width).size)
        count = 0;
    return (ac_flat_vector){table.buffer, place + OFFSET_WIDTH, (int)count, width};
}

ac_flat_vector ac_flat_children(ac_flat_table table, int field)
{
    return ac_flat_list(table, field, OFFSET_WIDTH);
}

ac_span ac_flat_bytes(ac_flat_table table, int field)
{
    ac_flat_vector vector = ac_flat_list(table, field, 1);
    return ac_flat_range(table.buffer, vector.place, vector.count);
}

int64_t ac_flat_integer_at(ac_flat_vector vector, int64_t index)
{
    if (!expect(vector.buffer, index >= 0 && index < vector.count))
        return 0;
    return read_signed(vector.buffer, vector.place + index * vector.width, vector.width);
}

ac_flat_table ac_flat_child_at(ac_flat_vector vector, int64_t index)
{
    if (!expect(vector.buffer, index >= 0 && index < vector.count))
        return (ac_flat_table){vector.buffer, 0};
    return (ac_flat_table){vector.buffer,
                           follow(vector.buffer, vector.place + index * OFFSET_WIDTH)};
}

float ac_flat_float_of(int64_t bits)
{
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

/* A FlexBuffer's offsets point backwards. */
static uint64_t follow_back(ac_flatbuffer *buffer, uint64_t place, uint64_t width)
{
    return place - read_unsigned(buffer, place, width);
}

static double flex_value(ac_flatbuffer *buffer, uint64_t place, uint64_t width, uint64_t type)
{
    uint64_t bits = read_unsigned(buffer, place, width);
    if (type == FLEX_INTEGER)
        return (double)read_signed(buffer, place, width);
    if (type == FLEX_UNSIGNED || type == FLEX_BOOLEAN)
        return (double)bits;
    double value;
    memcpy(&value, &bits, sizeof value);
    expect(buffer, type == FLEX_FLOAT && width >= sizeof(float));
    return width == sizeof value ? value : ac_flat_float_of((int64_t)bits);
}

/* The buffer ends with the root's offset, its type and that offset's width. Before a map's values
 * lie the offset of its keys, their width and their count, and after them their types. */
double ac_flex_number(ac_flatbuffer *buffer, const char *key, double absent)
{
    uint64_t end = buffer->bytes.size, root_width = read_unsigned(buffer, end - 1, 1);
    uint64_t root_type = read_unsigned(buffer, end - 2, 1), width = 1u << (root_type & 3);
    uint64_t values = follow_back(buffer, end - 2 - root_width, root_width);
    uint64_t keys = follow_back(buffer, values - 3 * width, width);
    uint64_t key_width = read_unsigned(buffer, values - 2 * width, width);
    uint64_t count = read_unsigned(buffer, values - width, width);
    expect(buffer, root_type >> 2 == FLEX_MAP && count <= end && key_width <= sizeof(uint64_t));

    size_t length = strlen(key) + 1;
    for (uint64_t i = 0; i < count && !buffer->is_damaged; i++) {
        uint64_t text = follow_back(buffer, keys + i * key_width, key_width);
        if (expect(buffer, text < end) && length <= end - text &&
            memcmp(buffer->bytes.data + text, key, length) == 0)
            return flex_value(buffer, values + i * width, width,
                              read_unsigned(buffer, values + count * width + i, 1) >> 2);
    }
    return absent;
}
