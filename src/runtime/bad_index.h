/* The one wording, on every target, for an index that was read from a tensor. */
#pragma once

#include "base/common.h"

static inline ac_status ac_bad_index(int64_t index, int axis, int64_t size)
{
    return AC_INVALID("index %" PRId64 " is outside axis %d, of size %" PRId64, index, axis, size);
}
