/* The driver of neighbourhood functions. It owns borders and threads: rows stream through a small
 * ring, and a kernel sees them with their border on. */
#pragma once

#include "backends/cpu/cpu.h"

enum { AC_MAX_STENCIL_ROWS = 15, AC_MAX_STENCIL_OUTPUTS = 2 };

/* A line may be read, and the temporary one also written, this many values past its end. */
enum { AC_LINE_SLACK = 2 * AC_MAX_VECTOR_BYTES };

/* One row of output. */
typedef struct ac_stencil_rows {
    /* The rows from radius_y above to radius_y below, each from radius_x pixels left of the image.
     */
    const void *src[AC_MAX_STENCIL_ROWS];
    void *dst[AC_MAX_STENCIL_OUTPUTS]; /* NULL where absent; they end at the last value */
    size_t count, channels;            /* count is width x channels */
    void *temporary;
    const void *params;
} ac_stencil_rows;

typedef void ac_stencil_kernel(const ac_stencil_rows *rows);

/* Reads input 0 of a call, and writes its outputs; all have AC_STRIDES_ROWS and one size. */
typedef struct ac_stencil {
    ac_stencil_kernel *kernel;
    const void *params;
    int radius_x, radius_y;
    ac_border border;
    double border_value;
    size_t temporary_size; /* bytes for each value of a bordered row */
} ac_stencil;

/* Sizes the scratch memory of an implementation whose state begins with its ac_stencil ... */
void ac_stencil_plan(ac_call *call);

/* ... and is its `run`. */
ac_status ac_stencil_run(const ac_call *call);

/* For functions that stream rows themselves: the size of a bordered line, with its slack and a
 * multiple of AC_ALIGNMENT, and any row of an image as such a line. */
size_t ac_line_bytes(const ac_tensor_info *image, int radius, size_t value_size);
void ac_line_load(void *line, const ac_operand *image, int64_t y, int radius, ac_border border,
                  double border_value);
