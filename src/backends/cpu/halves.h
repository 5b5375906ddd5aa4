/* Between F16 and F32. Every program links this, for the runtime, so it does without convert.h. */
#pragma once

#include "backends/cpu/cpu.h"
#include "core/loop.h"

/* From F16 to F32 if it `widens`, and else the other way. */
typedef void ac_half_converter(void *dst, const void *src, size_t count, bool widens);
AC_DECLARE_KERNEL(ac_half_converter, ac_convert_half_row);

void ac_convert_halves(const ac_call *call, const ac_loop *loop, bool widens, void *dst,
                       const void *src);
