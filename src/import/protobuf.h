/* Reads protocol buffers where they lie. No read leaves the span that it was given. */
#pragma once

#include "import/span.h"

enum ac_wire_type { AC_WIRE_VARINT = 0, AC_WIRE_64 = 1, AC_WIRE_BYTES = 2, AC_WIRE_32 = 5 };

typedef struct ac_proto {
    ac_span rest;
    bool is_damaged;

    /* The current field. */
    uint64_t number;
    enum ac_wire_type type;
    uint64_t bits; /* of any field but bytes, where it is 0 */
    ac_span bytes; /* empty for any other */
} ac_proto;

/* False at the end, and at damage. */
bool ac_proto_next(ac_proto *reader);

/* Moves to the next field of this number. */
bool ac_proto_seek(ac_proto *reader, uint64_t number);

#define AC_FOR_EACH_FIELD(reader, message, number)                                                 \
    for (ac_proto reader = {.rest = (message)}; ac_proto_seek(&(reader), number);)

bool ac_proto_is_whole(ac_span message);
size_t ac_proto_count(ac_span message, uint64_t number);

/* The last field of a number; zero or empty if there is none. */
uint64_t ac_proto_bits(ac_span message, uint64_t number);
ac_span ac_proto_bytes(ac_span message, uint64_t number);

/* The values of a repeated field of scalars, whether they are packed or not. */
typedef struct ac_proto_scalars {
    ac_proto fields;
    uint64_t number;
    enum ac_wire_type type;
    ac_span packed;
} ac_proto_scalars;

ac_proto_scalars ac_proto_repeated(ac_span message, uint64_t number, enum ac_wire_type type);
bool ac_proto_next_scalar(ac_proto_scalars *values, uint64_t *bits);
