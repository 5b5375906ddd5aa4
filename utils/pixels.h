/* One description of a picture in memory, for decoders, encoders, tensors and drawing alike. */
#pragma once

#include <arm_compute/runtime/tensor.h>

typedef struct ac_pixels {
    uint8_t *first;
    ac_data_type type;
    int64_t height, width;
    int channels;                                       /* 1, 3 or 4 */
    ptrdiff_t row_stride, pixel_stride, channel_stride; /* negative when mirrored */
    bool bgr;
} ac_pixels;

ac_pixels ac_pixels_dense(uint8_t *first, int64_t height, int64_t width, int channels);

/* Finds the picture in a tensor and maps it. The caller unmaps the tensor. */
ac_status ac_pixels_map(ac_tensor *tensor, ac_access access, ac_pixels *pixels);

/* Applies an EXIF orientation, 1 to 8, without moving a byte. */
ac_pixels ac_pixels_orient(ac_pixels pixels, int orientation);

void ac_pixels_set(const ac_pixels *pixels, int64_t x, int64_t y, const uint8_t rgba[4]);

/* Converts between two pictures of the same size. */
void ac_pixels_copy(const ac_pixels *from, const ac_pixels *to);
