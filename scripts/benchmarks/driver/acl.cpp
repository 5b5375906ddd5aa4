/* The same workloads through the public functions of the Arm Compute Library 20.08. */
#include "driver.h"

#include <arm_compute/core/Helpers.h>
#include <arm_compute/runtime/HOG.h>
#include <arm_compute/runtime/MultiImage.h>
#include <arm_compute/runtime/NEON/NEFunctions.h>
#include <arm_compute/runtime/Scheduler.h>

#include <cstring>
#include <err.h>
#include <functional>
#include <map>
#include <string>

using namespace arm_compute;

namespace
{

constexpr BorderMode REPLICATE = BorderMode::REPLICATE;
constexpr InterpolationPolicy BILINEAR = InterpolationPolicy::BILINEAR;

/* Copies between a tensor, which may be padded, and dense memory. */
void copy(ITensor *tensor, uint8_t *dense, bool into_tensor)
{
    Window rows;
    rows.use_tensor_dimensions(tensor->info()->tensor_shape(), Window::DimY);
    size_t bytes = tensor->info()->dimension(0) * tensor->info()->element_size();
    Iterator row(tensor, rows);
    auto copy_row = [&](const Coordinates &) {
        std::memcpy(into_tensor ? row.ptr() : dense, into_tensor ? dense : row.ptr(), bytes);
        dense += bytes;
    };
    execute_window_loop(rows, copy_row, row);
}

TensorInfo info_of(const operand &each)
{
    static const std::map<std::string, Format> formats = {
        {"U8", Format::U8}, {"S16", Format::S16}, {"U32", Format::U32}, {"RGB888", Format::RGB888}};
    static const std::map<std::string, DataType> types = {
        {"F32", DataType::F32},
        {"S32", DataType::S32},
        {"QASYMM8", DataType::QASYMM8},
        {"QASYMM8_SIGNED", DataType::QASYMM8_SIGNED}};
    if (formats.count(each.type) && each.rank > 1)
        return TensorInfo(each.shape[1], each.shape[0], formats.at(each.type));
    if (!types.count(each.type))
        return TensorInfo();
    TensorShape shape;
    for (int axis = 0; axis < each.rank; axis++)
        shape.set(axis, each.shape[each.rank - 1 - axis]);
    TensorInfo info(shape, 1, types.at(each.type));
    if (each.scale)
        info.set_quantization_info(QuantizationInfo(each.scale, each.zero_point));
    if (each.rank == 4)
        info.set_data_layout(DataLayout::NHWC);
    return info;
}

/* Memory is allocated after configuring, which decides the padding. */
struct Job {
    workload work;
    Tensor tensors[MOST_OPERANDS];
    std::unique_ptr<IFunction> function;
    std::function<void()> fill = [] {}, collect = [] {}; /* for what is not a tensor */
    MultiImage planes;
    Pyramid levels;
    KeyPointArray points{1 << 16};
    HOG hog;

    template <typename Function, typename... Arguments> void configure(Arguments... arguments)
    {
        auto made = std::make_unique<Function>();
        made->configure(arguments...);
        function = std::move(made);
    }

    Tensor *at(int index)
    {
        return &tensors[index];
    }

    float *floats(int index)
    {
        return reinterpret_cast<float *>(work.operands[index].data);
    }

    bool has(const std::string &text) const
    {
        return std::strstr(work.params, text.c_str());
    }

    /* The parameter's value, or one of those between commas. */
    float number(const std::string &key, int index = 0) const
    {
        const char *text = std::strstr(work.params, (key + "=").c_str());
        if (!text)
            errx(1, "%s lacks %s", work.name, key.c_str());
        for (text += key.size() + 1; index > 0; index--)
            text = std::strchr(text, ',') + 1;
        return std::strtof(text, nullptr);
    }

    /* Puts x and y into rows of an output. */
    void list(const KeyPointArray &found, int output)
    {
        const int64_t *shape = work.operands[output].shape;
        std::memset(floats(output), 0, work.operands[output].bytes);
        for (int64_t i = 0; i < std::min<int64_t>(found.num_values(), shape[0]); i++) {
            floats(output)[i * shape[1]] = found.at(i).x;
            floats(output)[i * shape[1] + 1] = found.at(i).y;
        }
    }
};

void convolution(Job &job)
{
    auto pad = [&](int side) { return unsigned(job.number("padding", side)); };
    unsigned stride = job.number("stride");
    PadStrideInfo geometry(stride, stride, pad(1), pad(3), pad(0), pad(2),
                           DimensionRoundingType::FLOOR);
    ActivationLayerInfo activation;
    if (job.has("activation=relu"))
        activation = {ActivationLayerInfo::ActivationFunction::RELU};
    if (job.has("activation=clamp"))
        activation = {ActivationLayerInfo::ActivationFunction::BOUNDED_RELU,
                      job.number("activation_b")};
    Tensor *src = job.at(0), *weights = job.at(1), *bias = job.at(2), *dst = job.at(4);
    if (job.number("groups") > 1) {
        const int64_t *shape = job.work.operands[1].shape; /* its channels must be innermost */
        weights->info()->set_tensor_shape(TensorShape(shape[0], shape[2], shape[1]));
        job.fill = [&job, weights, shape] {
            const operand &given = job.work.operands[1];
            size_t size = weights->info()->element_size();
            for (int channel = 0, index = 0; channel < shape[0]; channel++)
                for (int tap = 0; tap < shape[1] * shape[2]; tap++, index++)
                    std::memcpy(weights->ptr_to_element({channel, tap % shape[2], tap / shape[2]}),
                                given.data + index * size, size);
        };
        job.configure<NEDepthwiseConvolutionLayer>(src, weights, bias, dst, geometry, 1U,
                                                   activation);
    } else if (job.has("method=winograd")) {
        job.configure<NEWinogradConvolutionLayer>(src, weights, bias, dst, geometry, activation,
                                                  true);
    } else if (job.has("method=direct")) {
        job.configure<NEDirectConvolutionLayer>(src, weights, bias, dst, geometry, activation);
    } else {
        job.configure<NEGEMMConvolutionLayer>(src, weights, bias, dst, geometry, WeightsInfo(),
                                              Size2D(1, 1), activation);
    }
}

void color_convert(Job &job)
{
    const operand &src = job.work.operands[0];
    job.planes.init(src.shape[1], src.shape[0], Format::NV12);
    job.configure<NEColorConvert>(&job.planes, job.at(1));
    job.planes.allocate();
    copy(job.planes.plane(0), src.data, true);
    copy(job.planes.plane(1), src.data + src.shape[0] * src.shape[1], true);
}

void pyramid(Job &job)
{
    Pyramid &levels = job.levels;
    const int64_t *shape = job.work.operands[0].shape;
    levels.init(
        PyramidInfo(job.work.count - 1, SCALE_PYRAMID_HALF, shape[1], shape[0], Format::U8));
    job.configure<NEGaussianPyramidHalf>(job.at(0), &levels, REPLICATE, uint8_t(0));
    levels.allocate();
    job.collect = [&] {
        for (int i = 1; i < job.work.count; i++)
            copy(levels.get_pyramid_level(i - 1), job.work.operands[i].data, false);
    };
}

void hog_descriptor(Job &job)
{
    const int64_t *shape = job.work.operands[1].shape;
    job.hog.init(HOGInfo({8, 8}, {16, 16}, {64, 128}, {8, 8}, 9));
    job.at(1)->allocator()->init(
        TensorInfo(TensorShape(shape[1], shape[0]), shape[2], DataType::F32));
    job.configure<NEHOGDescriptor>(job.at(0), job.at(1), &job.hog, REPLICATE);
}

template <typename Function> void filter(Job &job)
{
    job.configure<Function>(job.at(0), job.at(1), REPLICATE);
}

template <typename Function> void plain(Job &job)
{
    job.configure<Function>(job.at(0), job.at(1));
}

void gemm(Job &job)
{
    job.configure<NEGEMM>(job.at(0), job.at(1), nullptr, job.at(2), 1.F, 0.F,
                          GEMMInfo(false, false, true));
}

void int8_gemm(Job &job)
{
    job.configure<NEGEMMLowpMatrixMultiplyCore>(job.at(0), job.at(1), nullptr, job.at(3),
                                                GEMMInfo(false, false, true));
}

void sobel(Job &job)
{
    job.configure<NESobel3x3>(job.at(0), job.at(1), job.at(2), REPLICATE);
}

void scale(Job &job)
{
    job.configure<NEScale>(job.at(0), job.at(1), ScaleKernelInfo(BILINEAR, REPLICATE));
}

void warp_affine(Job &job)
{
    const float *rows = job.floats(1);
    std::array<float, 9> columns = {rows[0], rows[3], rows[1], rows[4], rows[2], rows[5]};
    job.configure<NEWarpAffine>(job.at(0), job.at(2), columns, BILINEAR, BorderMode::CONSTANT);
}

void canny_edge(Job &job)
{
    job.configure<NECannyEdge>(job.at(0), job.at(1), int(job.number("upper_threshold")),
                               int(job.number("lower_threshold")), 3, 1, REPLICATE);
}

void fast_corners(Job &job)
{
    job.configure<NEFastCorners>(job.at(0), job.number("threshold"), job.has("suppress=true"),
                                 &job.points, BorderMode::UNDEFINED);
    job.collect = [&] { job.list(job.points, 1); };
}

void harris_corners(Job &job)
{
    job.configure<NEHarrisCorners>(job.at(0), job.number("threshold"), job.number("min_distance"),
                                   0.04F, 3, 3, &job.points, REPLICATE);
    job.collect = [&] { job.list(job.points, 1); };
}

const std::map<std::string, void (*)(Job &)> FUNCTIONS = {
    {"gemm", gemm},
    {"gemm_lowp_matrix_multiply_core", int8_gemm},
    {"convolution", convolution},
    {"gaussian3x3", filter<NEGaussian3x3>},
    {"gaussian5x5", filter<NEGaussian5x5>},
    {"box3x3", filter<NEBox3x3>},
    {"median3x3", filter<NEMedian3x3>},
    {"dilate", filter<NEDilate>},
    {"sobel3x3", sobel},
    {"integral_image", plain<NEIntegralImage>},
    {"equalize_histogram", plain<NEEqualizeHistogram>},
    {"gaussian_pyramid_half", pyramid},
    {"scale", scale},
    {"warp_affine", warp_affine},
    {"color_convert", color_convert},
    {"canny_edge", canny_edge},
    {"fast_corners", fast_corners},
    {"harris_corners", harris_corners},
    {"hog_descriptor", hog_descriptor},
};

std::unique_ptr<Job> current;

} // namespace

void driver_prepare(const workload *work)
{
    Scheduler::get().set_num_threads(1);
    current = std::make_unique<Job>();
    Job &job = *current;
    job.work = *work;
    for (int i = 0; i < work->count; i++)
        job.at(i)->allocator()->init(info_of(work->operands[i]));
    FUNCTIONS.at(work->name)(job);
    for (int i = 0; i < work->count; i++) {
        if (job.at(i)->info()->total_size() == 0)
            continue;
        job.at(i)->allocator()->allocate();
        copy(job.at(i), work->operands[i].data, true);
    }
    job.fill();
    job.function->prepare();
}

void driver_run(void)
{
    current->points.clear(); /* detectors append to their list */
    current->function->run();
}

void driver_finish(workload *work)
{
    for (int i = 0; i < work->count; i++)
        if (!std::strcmp(work->operands[i].role, "out") && current->at(i)->buffer())
            copy(current->at(i), work->operands[i].data, false);
    current->collect();
    current.reset();
}
