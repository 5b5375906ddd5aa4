#pragma once

#include "ops/quantized_common/layer.h"
#include "ops/tensor/resize/resize.h"

/* The state. Filters work on src's centred values in F32: down, then across, without fusing. */
typedef struct ac_quantized_resize {
    ac_resize_table tables[2];
    ac_byte_code src, dst;
    float ratio;    /* of src's scale to dst's */
    float outside;  /* the extrapolation value, centred as src's are */
    size_t results; /* their offset in a thread's scratch memory, after the line */
} ac_quantized_resize;

const char *ac_plan_quantized_resize(ac_call *call);

/* Their floats have room for whole vectors of bytes. */
typedef struct ac_quantized_resize_kernels {
    void (*vertical)(float *dst, const uint8_t *src, size_t count, size_t row_stride,
                     const float *weights, const ac_quantized_resize *own);
    void (*horizontal)(const ac_resize_row *row);
    void (*round)(uint8_t *dst, const float *centered, size_t count,
                  const ac_quantized_resize *own);
} ac_quantized_resize_kernels;
AC_DECLARE_KERNEL(const ac_quantized_resize_kernels, ac_byte_resize);

extern const ac_implementation ac_quantized_resize_cpu, ac_quantized_resize_cl;
