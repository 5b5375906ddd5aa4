/* Priors, anchors and regression, a box at a time. boxes.h explains the structs. */
#include "activation.cl"

typedef struct {
    float step[2], scale[2], low, high;
    float variances[4];
    int height, width, boxes, has_variances;
} box_grid;

typedef struct {
    float factors[4];
    float low[2], high[2];
    float before, after;
    float margin, correction, max_growth;
} box_transform;

#define PAIRS(pair) (float4)(pair[0], pair[1], pair[0], pair[1])

kernel void place_boxes(GRID, BUFFER(boxes), TENSOR(dst), box_grid cells)
{
    GUARD_GRID();
    OPEN_BUFFER(float, boxes);
    OPEN_TENSOR(dst);
    int box = get_global_id(0), x = get_global_id(1), y = get_global_id(2);
    int row = (y * cells.width + x) * cells.boxes + box;
    float4 moved = vload4(box, boxes) + (float4)(x, y, x, y) * PAIRS(cells.step);
    STORE_N(float, 4, bounded(moved * PAIRS(cells.scale), cells.low, cells.high),
            tensor_at(dst, 0, 0, row, 0));
    if (cells.has_variances)
        STORE_N(float, 4, vload4(0, cells.variances), tensor_at(dst, 0, 1, row, 0));
}

kernel void transform_boxes(GRID, IMAGE(boxes), IMAGE(deltas), IMAGE(dst), box_transform by)
{
    GUARD_GRID();
    OPEN_IMAGE(boxes);
    OPEN_IMAGE(deltas);
    OPEN_IMAGE(dst);
    int x = get_global_id(0), y = get_global_id(1);
    float4 box = by.before * vload4(0, ROW(float, boxes, y) + boxes.width - 4);
    float4 delta = vload4(0, by.factors) * vload4(x, ROW(float, deltas, y));
    float4 growth = exp(bounded(delta.zwzw, -INFINITY, by.max_growth));
    float4 reach = delta.xyxy + 0.5f + (float4)(-0.5f, -0.5f, 0.5f, 0.5f) * growth;
    float4 corners = box.xyxy + reach * (box.zwzw - box.xyxy + by.margin);
    corners -= (float4)(0, 0, by.correction, by.correction);
    corners = corners < PAIRS(by.low) ? PAIRS(by.low) : corners;
    corners = corners > PAIRS(by.high) ? PAIRS(by.high) : corners;
    vstore4(corners * by.after, x, ROW(float, dst, y));
}
