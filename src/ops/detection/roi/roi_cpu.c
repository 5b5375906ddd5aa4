/* A bin is a list of weighted pixels, which one kernel combines for all channels. */
#include "ops/detection/roi/roi.h"

#include "runtime/bad_index.h"

#include <math.h>

/* A region along y or x. */
typedef struct side {
    float start, bin;
    int samples, pixels; /* of a bin, and of src */
} side;

typedef struct bin {
    const ac_call *call;
    const char *image;
    side y, x;
    float *dst;
    ac_roi_taps taps;
} bin;

/* The two pixels that a sample lies between. */
typedef struct sample {
    int pixels[2];
    float weights[2];
} sample;

static side side_of(const ac_call *call, int axis, float start, float end)
{
    const ac_roi_params *params = call->params;
    int bins = ac_or_one(params->size[axis]);
    float length;
    if (call->op->variant == AC_ROI_POOLING) {
        start = roundf(start);
        length = fmaxf(roundf(end) - start + 1, 1);
    } else if (params->coordinates == AC_ROI_HALF_PIXEL) {
        start -= 0.5f;
        length = end - 0.5f - start;
    } else {
        length = fmaxf(end - start, 1);
    }
    float each = length / (float)bins;
    return (side){start, each,
                  params->sampling_ratio ? params->sampling_ratio : (int)fmaxf(ceilf(each), 0),
                  (int)call->inputs[AC_ROI_SRC].info.shape[1 + axis]};
}

static int64_t regions_in_use(const ac_call *call)
{
    const ac_operand *count = &call->inputs[AC_ROI_COUNT];
    int64_t capacity = call->inputs[AC_ROI_ROIS].info.shape[0];
    return count->present ? ac_min(*(const int32_t *)count->at.data, capacity) : capacity;
}

static int64_t image_of(const ac_call *call, int64_t region)
{
    const ac_operand *rois = &call->inputs[AC_ROI_ROIS], *images = &call->inputs[AC_ROI_IMAGES];
    if (images->present)
        return images->info.type == AC_TYPE_S64 ? *(const int64_t *)ac_row(images, region)
                                                : *(const int32_t *)ac_row(images, region);
    float number = rois->info.shape[1] == 5 ? *(const float *)ac_row(rois, region) : 0;
    return fabsf(number) < 0x1p63f ? (int64_t)floorf(number) : INT64_MIN;
}

/* False for a region that gives zeros. */
static bool open_region(bin *self, int64_t region)
{
    const ac_call *call = self->call;
    const ac_operand *rois = &call->inputs[AC_ROI_ROIS];
    if (region >= regions_in_use(call))
        return false;
    const float *row = (const float *)ac_row(rois, region) + (rois->info.shape[1] - 4);
    float corners[4];
    for (int i = 0; i < 4; i++) {
        corners[i] = row[i] * ac_roi_scale(call->params);
        if (!(fabsf(corners[i]) <= AC_ROI_FARTHEST))
            return false;
    }
    self->image = ac_row(&call->inputs[AC_ROI_SRC], image_of(call, region));
    self->x = side_of(call, 1, corners[0], corners[2]);
    self->y = side_of(call, 0, corners[1], corners[3]);
    return true;
}

static void flush(bin *self)
{
    (AC_KERNEL(self->call, ac_roi_combine))(self->dst, (size_t)self->call->outputs[0].info.shape[3],
                                            &self->taps);
    self->taps.count = 0;
    self->taps.resumes = true;
}

static void add_pixel(bin *self, int y, int x, float weight)
{
    const size_t *strides = self->call->inputs[AC_ROI_SRC].info.strides;
    ac_roi_taps *taps = &self->taps;
    if (taps->count == AC_COUNT(taps->pixels))
        flush(self);
    taps->pixels[taps->count] = (const float *)(self->image + y * strides[1] + x * strides[2]);
    taps->weights[taps->count++] = weight;
}

/* False if the sample is outside. */
static bool locate(const side *along, int position, int index, sample *result)
{
    float at = along->start + (float)position * along->bin +
               ((float)index + 0.5f) * along->bin / (float)along->samples;
    if (at < -1 || at > (float)along->pixels)
        return false;
    at = fminf(fmaxf(at, 0), (float)along->pixels - 1);
    int low = (int)at;
    float share = at - (float)low;
    *result = (sample){{low, (int)ac_min(low + 1, along->pixels - 1)}, {1 - share, share}};
    return true;
}

/* Samples move one way, so the first and the last tell whether all are inside. */
static bool is_inside(const side *along, int position)
{
    sample unused;
    return along->samples && locate(along, position, 0, &unused) &&
           locate(along, position, along->samples - 1, &unused);
}

static void align(bin *self, int row, int column)
{
    bool largest = ((const ac_roi_params *)self->call->params)->kind == AC_ROI_ALIGN_MAX;
    float scale = largest ? 1 : 1 / fmaxf((float)self->y.samples * (float)self->x.samples, 1);
    self->taps.takes_largest = largest;
    self->taps.start =
        largest && is_inside(&self->y, row) && is_inside(&self->x, column) ? -INFINITY : 0;
    sample y, x;
    for (int i = 0; i < self->y.samples; i++) {
        if (!locate(&self->y, row, i, &y))
            continue;
        for (int j = 0; j < self->x.samples; j++) {
            if (!locate(&self->x, column, j, &x))
                continue;
            for (int corner = 0; corner < 4; corner++)
                add_pixel(self, y.pixels[corner / 2], x.pixels[corner % 2],
                          y.weights[corner / 2] * x.weights[corner % 2] * scale);
        }
    }
}

static int edge(const side *along, int position, float (*to_pixel)(float))
{
    return (int)ac_clamp((int)(along->start + to_pixel((float)position * along->bin)), 0,
                         along->pixels);
}

static void pool(bin *self, int row, int column)
{
    int top = edge(&self->y, row, floorf), bottom = edge(&self->y, row + 1, ceilf);
    int left = edge(&self->x, column, floorf), right = edge(&self->x, column + 1, ceilf);
    self->taps.takes_largest = true;
    self->taps.start = top < bottom && left < right ? -INFINITY : 0;
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            add_pixel(self, y, x, 1);
}

static void run_rows(const void *argument, int64_t begin, int64_t end, void *scratch)
{
    (void)scratch;
    bin self = {.call = argument};
    const ac_operand *dst = &self.call->outputs[0];
    for (int64_t item = begin; item < end; item++) {
        int64_t region = item / dst->info.shape[1];
        int row = (int)(item % dst->info.shape[1]);
        bool is_open = open_region(&self, region);
        for (int column = 0; column < dst->info.shape[2]; column++) {
            self.dst = (float *)((char *)ac_row(dst, region) + row * dst->info.strides[1] +
                                 column * dst->info.strides[2]);
            self.taps.resumes = false;
            self.taps.start = 0;
            if (is_open)
                (self.call->op->variant == AC_ROI_ALIGN ? align : pool)(&self, row, column);
            flush(&self);
        }
    }
}

static ac_status run(const ac_call *call)
{
    enum { USUAL_TAPS = 16 };
    int64_t batch = call->inputs[AC_ROI_SRC].info.shape[0];
    for (int64_t region = 0; region < regions_in_use(call); region++) {
        int64_t image = image_of(call, region);
        if (image < 0 || image >= batch)
            return ac_bad_index(image, 0, batch);
    }
    const ac_tensor_info *dst = &call->outputs[0].info;
    ac_parallel_for(call, ac_info_extent(dst, 0, 2), USUAL_TAPS * ac_info_extent(dst, 2, 4),
                    run_rows, call);
    return AC_OK;
}

const ac_implementation ac_roi_cpu = {
    .name = "taps",
    .strides = {AC_STRIDES_ROWS, AC_STRIDES_ROWS},
    .run = run,
};
