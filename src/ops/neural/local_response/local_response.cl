kernel void local_response(GRID, TENSOR(src), TENSOR(dst), int4 before, int4 after, float kappa,
                           float weight, float beta)
{
    GUARD_GRID();
    OPEN_TENSOR(src);
    OPEN_TENSOR(dst);
    int row = get_global_id(2);
    int4 at = (int4)(get_global_id(0), get_global_id(1), row % src.shape.z, row / src.shape.z);
    int4 first = max(at - before, (int4)0), last = min(at + after, src.shape - 1);
    float sum = 0;
    for (int z = first.z; z <= last.z; z++) {
        for (int y = first.y; y <= last.y; y++) {
            for (int x = first.x; x <= last.x; x++) {
                float value = LOAD(float, tensor_at(src, at.w, z, y, x));
                sum = mad(value, value, sum);
            }
        }
    }
    float value = LOAD(float, tensor_at(src, at.w, at.z, at.y, at.x));
    STORE(float, value / powr(mad(weight, sum, kappa), beta),
          tensor_at(dst, at.w, at.z, at.y, at.x));
}
