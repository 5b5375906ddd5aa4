/* Runs one call of the Arm Compute Library 20.08: `twins NUMBER INFO...`. acl.py appends the calls.
 *
 * Each operand is a tensor, whose values come from and go back to the file named by its position.
 * The adapters turn tensors into the other objects that ACL takes. The process ends after one
 * call, so nothing is freed. */
#include <arm_compute/core/Helpers.h>
#include <arm_compute/runtime/CPP/CPPFunctions.h>
#include <arm_compute/runtime/Distribution1D.h>
#include <arm_compute/runtime/HOG.h>
#include <arm_compute/runtime/Lut.h>
#include <arm_compute/runtime/MultiHOG.h>
#include <arm_compute/runtime/MultiImage.h>
#include <arm_compute/runtime/NEON/NEFunctions.h>
#include <arm_compute/runtime/Scheduler.h>

#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

using namespace arm_compute;
using Activation = ActivationLayerInfo::ActivationFunction;
using Tensors = std::vector<Tensor *>;

extern const std::vector<void (*)()> CALLS;

struct Operand : Tensor {
    std::vector<char> bytes;
    ITensor *stand_in = this; /* or the level or plane that ACL uses in its place */
};

static Operand operands[32];
static int operand_count;
static std::vector<std::function<void()>> before_run, after_run;

static Operand &at(int index)
{
    return operands[index];
}

template <typename T> T *data(Tensor *tensor)
{
    return reinterpret_cast<T *>(static_cast<Operand *>(tensor)->bytes.data());
}

static size_t length(Tensor *tensor, size_t axis = 0)
{
    return tensor->info()->dimension(axis);
}

/* Between an operand's dense bytes and its tensor, which may be padded. */
static void copy(Operand &operand, bool into_tensor)
{
    const ITensorInfo &info = *operand.stand_in->info();
    if (info.total_size() == 0)
        return;
    size_t row_bytes = info.dimension(0) * info.element_size();
    operand.bytes.resize(info.tensor_shape().total_size() * info.element_size());
    char *dense = operand.bytes.data();
    Window rows;
    rows.use_tensor_dimensions(info.tensor_shape(), Window::DimY);
    Iterator row(operand.stand_in, rows);
    auto copy_row = [&](const Coordinates &) {
        into_tensor ? std::memcpy(row.ptr(), dense, row_bytes)
                    : std::memcpy(dense, row.ptr(), row_bytes);
        dense += row_bytes;
    };
    execute_window_loop(rows, copy_row, row);
}

/* A result that ACL writes through a plain pointer. */
template <typename T> T *result(Tensor *tensor)
{
    T *values = new T[length(tensor)]();
    after_run.push_back([=] { std::copy_n(values, length(tensor), data<T>(tensor)); });
    return values;
}

/* A list, as rows of floats with zeros after the last. */
template <typename T, typename Row> Array<T> *list(Tensor *rows, Row row_of)
{
    auto *array = new Array<T>(length(rows, 1));
    after_run.push_back([=] {
        for (size_t i = 0; i < array->num_values(); i++) {
            std::vector<double> row = row_of(array->at(i));
            std::copy_n(row.begin(), length(rows), data<float>(rows) + i * length(rows));
        }
    });
    return array;
}

template <typename... Values> std::vector<double> row(Values... values)
{
    return {double(values)...};
}

static KeyPointArray *corners(Tensor *rows)
{
    return list<KeyPoint>(rows, [](KeyPoint p) { return row(p.x, p.y, p.strength); });
}

static Coordinates2DArray *places(Tensor *rows)
{
    return list<Coordinates2D>(rows, [](Coordinates2D p) { return row(p.x, p.y); });
}

static DetectionWindowArray *windows(Tensor *rows)
{
    return list<DetectionWindow>(
        rows, [](DetectionWindow w) { return row(w.x, w.y, w.width, w.height, w.score); });
}

static KeyPointArray *points(Tensor *rows)
{
    auto *array = new KeyPointArray(length(rows, 1));
    for (const float *xy = data<float>(rows); array->num_values() < length(rows, 1); xy += 2)
        array->push_back(KeyPoint{int(xy[0]), int(xy[1]), 1, 0, 0, 1, 0});
    return array;
}

static Pyramid *pyramid(Tensors levels, float scale = SCALE_PYRAMID_HALF)
{
    auto *made = new Pyramid;
    const ITensorInfo &base = *levels[0]->info();
    made->init(PyramidInfo(levels.size(), scale, base.tensor_shape(), base.format()));
    for (size_t i = 0; i < levels.size(); i++)
        static_cast<Operand *>(levels[i])->stand_in = made->get_pyramid_level(i);
    before_run.push_back([=] { made->allocate(); });
    return made;
}

static MultiImage *planar(Format format, Tensors planes)
{
    auto *made = new MultiImage;
    made->init(length(planes[0]), length(planes[0], 1), format);
    for (size_t i = 0; i < planes.size(); i++)
        static_cast<Operand *>(planes[i])->stand_in = made->plane(i);
    before_run.push_back([=] { made->allocate(); });
    return made;
}

static Lut *lut(Tensor *table)
{
    auto *made = new Lut(length(table), table->info()->data_type());
    std::memcpy(made->buffer(), data<char>(table), made->size_in_bytes());
    return made;
}

static Distribution1D *distribution(Tensor *bins, int offset, int range)
{
    auto *made = new Distribution1D(length(bins), offset, range);
    after_run.push_back([=] { std::copy_n(made->buffer(), length(bins), data<uint32_t>(bins)); });
    return made;
}

/* Cells of 8 pixels, blocks of 16, 9 bins, and a window 32 wide and 48 high. */
static MultiHOG *hogs(Tensor *svm = nullptr)
{
    auto *made = new MultiHOG(1);
    static_cast<HOG *>(made->model(0))->init(HOGInfo({8, 8}, {16, 16}, {32, 48}, {8, 8}, 9));
    if (svm)
        std::copy_n(data<float>(svm), length(svm), made->model(0)->descriptor());
    return made;
}

/* Pads a matrix to the size of `whole`, which gets it with its padding. */
static Tensor *padded(Tensor *inner, Tensor *whole)
{
    inner->info()->extend_padding(PaddingSize((length(whole) - length(inner)) / 2));
    after_run.push_back(
        [=] { std::memcpy(data<char>(whole), inner->buffer(), inner->info()->total_size()); });
    return inner;
}

static Size2DArray *window_strides(Size2D stride)
{
    auto *array = new Size2DArray(1);
    array->push_back(stride);
    return array;
}

static std::array<float, 9> matrix(Tensor *values)
{
    std::array<float, 9> made{};
    std::copy_n(data<float>(values), values->info()->tensor_shape().total_size(), made.begin());
    return made;
}

static void execute(IFunction &function)
{
    for (auto &step : before_run)
        step();
    for (int i = 0; i < operand_count; i++) {
        if (at(i).info()->total_size() > 0)
            at(i).allocator()->allocate();
        copy(at(i), true);
    }
    function.run();
    for (int i = 0; i < operand_count; i++)
        copy(at(i), false);
    for (auto &step : after_run)
        step();
    for (int i = 0; i < operand_count; i++) {
        const ITensorInfo &info = *at(i).stand_in->info();
        std::ofstream(std::to_string(i)).write(at(i).bytes.data(), at(i).bytes.size());
        std::cout << string_from_data_type(info.data_type());
        if (info.num_channels() > 1)
            std::cout << ' ' << info.num_channels();
        for (size_t axis = 0; axis < info.num_dimensions(); axis++)
            std::cout << ' ' << info.dimension(axis);
        std::cout << std::endl;
    }
}

template <typename Enum> Enum named(const std::string &name, const std::string &(*name_of)(Enum))
{
    int number = 0;
    while (name_of(Enum(number)) != name)
        number++;
    return Enum(number);
}

static void load(int index, std::istringstream words)
{
    std::string type, format, layout;
    size_t channels;
    float scale;
    int zero_point;
    if (!(words >> type >> format >> channels >> layout >> scale >> zero_point))
        return;
    TensorShape shape;
    for (size_t axis = 0, size; words >> size; axis++)
        shape.set(axis, size);
    TensorInfo info(shape, channels, named(type, string_from_data_type));
    if (format != "UNKNOWN")
        info.init(shape, named(format, string_from_format));
    if (scale)
        info.set_quantization_info(QuantizationInfo(scale, zero_point));
    info.set_data_layout(named(layout, string_from_data_layout));
    at(index).allocator()->init(info);
    std::ifstream file(std::to_string(index));
    at(index).bytes.assign(std::istreambuf_iterator<char>(file), {});
}

int main(int count, char **arguments)
{
    Scheduler::set(Scheduler::Type::ST);
    for (; operand_count < count - 2; operand_count++)
        load(operand_count, std::istringstream(arguments[operand_count + 2]));
    CALLS.at(std::stoi(arguments[1]))();
}
