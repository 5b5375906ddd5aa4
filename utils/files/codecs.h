/* The image formats. Each scans a file's structure first, so that the size is checked, and damage
 * gets a precise message, before any pixel is decoded. */
#pragma once

#include "../pixels.h"
#include "io.h"

#include <arm_compute/utils/image.h>

typedef struct ac_image_scan {
    ac_image_header header; /* as stored, before orientation */
    int orientation;
    size_t raster; /* where a PNM file's samples start */
    bool ascii;
} ac_image_scan;

/* A scan with `header_only` stops where the pixels start. */
ac_status ac_pnm_scan(const ac_input *input, ac_image_scan *scan);
ac_status ac_jpeg_scan(const ac_input *input, bool header_only, ac_image_scan *scan);
ac_status ac_png_scan(const ac_input *input, bool header_only, ac_image_scan *scan);

/* These give dense 8-bit pixels with the header's channels, for free(). */
ac_status ac_pnm_decode(const ac_input *input, const ac_image_scan *scan, uint8_t **pixels);
ac_status ac_stb_decode(const ac_input *input, const ac_image_header *header, uint8_t **pixels);

/* These take dense 8-bit pixels. */
void ac_pnm_encode(FILE *stream, const ac_pixels *pixels);
ac_status ac_stb_encode(FILE *stream, const ac_pixels *pixels, ac_file_type type, int quality);

static inline uint8_t ac_sample_to_byte(uint32_t sample, uint32_t maxval)
{
    return (uint8_t)((sample * 255 + maxval / 2) / maxval);
}
