#include "import/onnx/node.h"
#include "import/onnx/schema.h"

#include <string.h>

ac_span ac_onnx_attribute(ac_onnx_node *node, const char *name)
{
    int index = 0;
    AC_FOR_EACH_FIELD(attribute, node->proto, NODE_ATTRIBUTE)
    {
        if (index < 64 && ac_span_equals(ac_proto_bytes(attribute.bytes, ATTRIBUTE_NAME), name)) {
            node->attributes_read |= (uint64_t)1 << index;
            return attribute.bytes;
        }
        index++;
    }
    return (ac_span){0};
}

bool ac_onnx_has(ac_onnx_node *node, const char *name)
{
    return ac_onnx_attribute(node, name).size > 0;
}

/* Writers may leave out a value that is zero, so only another kind of value is an error. */
static ac_span attribute_of_kind(ac_onnx_node *node, const char *name, int field)
{
    ac_span attribute = ac_onnx_attribute(node, name);
    for (ac_proto reader = {.rest = attribute}; ac_proto_next(&reader);)
        if (reader.number > ATTRIBUTE_NAME && reader.number <= ATTRIBUTE_STRINGS &&
            reader.number != (uint64_t)field)
            AC_ONNX_FAIL(node, AC_INVALID("the attribute '%s' has the wrong type", name));
    return attribute;
}

int ac_onnx_int(ac_onnx_node *node, const char *name, int absent)
{
    ac_span attribute = attribute_of_kind(node, name, ATTRIBUTE_INT);
    int64_t value = attribute.size ? (int64_t)ac_proto_bits(attribute, ATTRIBUTE_INT) : absent;
    if (value >= -AC_MAX_PARAMETER && value <= AC_MAX_PARAMETER)
        return (int)value;
    AC_ONNX_FAIL(node, AC_INVALID("the attribute '%s' is %" PRId64, name, value));
    return absent;
}

float ac_onnx_float(ac_onnx_node *node, const char *name, float absent)
{
    ac_span attribute = attribute_of_kind(node, name, ATTRIBUTE_FLOAT);
    uint32_t bits = (uint32_t)ac_proto_bits(attribute, ATTRIBUTE_FLOAT);
    if (attribute.size)
        memcpy(&absent, &bits, sizeof bits);
    return absent;
}

ac_list ac_onnx_list(ac_onnx_node *node, const char *name)
{
    ac_list list = {0};
    ac_proto_scalars values = ac_proto_repeated(attribute_of_kind(node, name, ATTRIBUTE_INTS),
                                                ATTRIBUTE_INTS, AC_WIRE_VARINT);
    for (uint64_t bits; ac_proto_next_scalar(&values, &bits);) {
        if (list.count == AC_MAX_RANK) {
            AC_ONNX_FAIL(node, AC_UNSUPPORTED("the attribute '%s' has more than %d values", name,
                                              AC_MAX_RANK));
            break;
        }
        list.values[list.count++] = (int64_t)bits;
    }
    return list;
}

int ac_onnx_choice(ac_onnx_node *node, const char *name, const char *choices)
{
    ac_span value =
        ac_proto_bytes(attribute_of_kind(node, name, ATTRIBUTE_STRING), ATTRIBUTE_STRING);
    for (int index = 0; value.size && *choices; index++) {
        size_t length = strcspn(choices, " ");
        if (length == value.size && memcmp(choices, value.data, length) == 0)
            return index;
        choices += length + (choices[length] == ' ');
    }
    if (value.size)
        AC_ONNX_FAIL(node, AC_UNSUPPORTED("%s='%.*s' is not supported", name, AC_SPAN_TEXT(value)));
    return 0;
}

ac_list ac_onnx_list_or_input(ac_onnx_node *node, const char *name, int index)
{
    return ac_onnx_has(node, name) ? ac_onnx_list(node, name) : ac_onnx_input_list(node, index);
}
