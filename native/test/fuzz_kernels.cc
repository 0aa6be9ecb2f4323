// Feeds the kernels arbitrary shapes and attributes. An Error is fine; a bad access is not.
#include <fuzzer/FuzzedDataProvider.h>

#include <deque>

#include "backends/dispatch.h"
#include "kernels/detect/detect.h"
#include "kernels/letterbox/letterbox.h"
#include "kernels/nms/nms.h"
#include "kernels/resize/resize.h"

namespace halfbox {
namespace {

class Inputs {
 public:
  Inputs(const uint8_t* data, size_t size) : data_(data, size) {}

  bool flag() { return data_.ConsumeBool(); }
  int64_t below(int64_t limit) { return data_.ConsumeIntegralInRange<int64_t>(0, limit - 1); }
  int64_t integer() { return below(16) == 1 ? data_.ConsumeIntegral<int64_t>() : below(40) - 1; }
  float number() {
    return below(8) == 1 ? bit_cast<float>(data_.ConsumeIntegral<uint32_t>()) : below(64) / 16.0F;
  }
  template <class List, class Make>
  List list(Make make) {
    List items(below(7));
    for (auto& item : items) item = (this->*make)();
    return items;
  }

  // Exactly sized, so that AddressSanitizer sees any access past the end.
  uint8_t* memory(size_t size) {
    require(size <= 1 << 18, "too large to fuzz");
    auto& bytes = buffers_.emplace_back(size);
    auto state = data_.ConsumeIntegral<uint32_t>();
    for (uint8_t& byte : bytes) byte = (state = state * 1664525 + 1013904223) >> 24;
    return bytes.data();
  }
  MutableFloats floats(const Shape& shape, FloatType type) {
    return {memory(element_count(shape) * byte_size(type)), type};
  }
  FloatType type() { return flag() ? FloatType::kFloat16 : FloatType::kFloat32; }
  FloatTensor tensor() {
    const auto shape = list<Shape>(&Inputs::integer);
    return {floats(shape, type()), shape};
  }

 private:
  FuzzedDataProvider data_;
  std::deque<std::vector<uint8_t>> buffers_;
};

void fuzz_nms(const Context& context, Inputs& in) {
  NmsInput input{in.tensor(), in.tensor(), {}};
  const std::vector<int64_t> ids(in.below(40), in.integer());
  if (in.flag()) input.class_ids = ClassIds{ids.data(), ids.size()};
  NmsOptions options{in.flag(), in.integer(), in.number(), {}};
  if (in.flag()) options.score_threshold = in.number();
  nms(context, input, options);
}

void fuzz_resize(const Context& context, Inputs& in) {
  const FloatTensor input = in.tensor();
  const ResizePlan plan(
      input.shape,
      {in.list<std::vector<float>>(&Inputs::number), in.list<Shape>(&Inputs::integer),
       in.list<Shape>(&Inputs::integer)},
      {static_cast<Interpolation>(in.below(2)), static_cast<Coordinates>(in.below(4)),
       static_cast<Rounding>(in.below(5)), static_cast<Arithmetic>(in.below(2))});
  resize(context, input.values, plan, in.floats(plan.output, input.values.type));
}

void fuzz_letterbox(const Context& context, Inputs& in) {
  const auto size = static_cast<size_t>(in.below(2000));
  const LetterboxPlan plan(
      {in.memory(size), size, in.integer(), in.integer(), in.integer(), in.integer(), in.flag()},
      {in.integer(), in.integer(), in.integer(), in.integer(), in.integer(), in.integer()},
      {{0, 0, 0}, {1, 1, in.number()}, in.number()});
  const std::array kinds{letterbox, letterbox_antialiased, letterbox_unrounded};
  kinds[in.below(kinds.size())](context, plan, in.floats(plan.output_shape(), in.type()));
}

Part fuzz_part(Inputs& in) {
  return {in.list<Shape>(&Inputs::integer),
          static_cast<Order>(in.below(3)),
          in.integer(),
          in.integer(),
          in.flag() ? std::optional(in.integer()) : std::nullopt,
          in.flag(),
          in.flag() ? in.number() : 1};
}

LevelsFormat fuzz_levels(Inputs& in) {
  LevelsFormat levels{in.list<Shape>(&Inputs::integer),
                      in.list<std::vector<float>>(&Inputs::number),
                      {in.number(), in.number()},
                      fuzz_part(in),
                      fuzz_part(in),
                      {},
                      {},
                      in.integer(),
                      in.integer()};
  if (in.flag()) levels.objectness = fuzz_part(in);
  if (in.flag()) levels.keypoints = {fuzz_part(in), in.flag()};
  return levels;
}

void fuzz_detect(const Context& context, Inputs& in) {
  DetectRequest request{in.list<std::vector<FloatTensor>>(&Inputs::tensor),
                        {static_cast<Layout>(in.below(6)),
                         in.flag(),
                         in.list<std::vector<float>>(&Inputs::number),
                         in.list<std::vector<float>>(&Inputs::number),
                         in.integer(),
                         static_cast<BoxFormat>(in.below(3)),
                         {in.number(), in.number()}},
                        {in.number(),
                         in.number(),
                         in.integer(),
                         in.flag(),
                         in.flag(),
                         in.list<Shape>(&Inputs::integer),
                         {in.number(), in.number()},
                         in.integer(),
                         static_cast<Blend>(in.below(3))},
                        {}};
  if (request.format.layout == Layout::kLevels) {
    request.format.box_format = static_cast<BoxFormat>(in.below(9));
    request.format.levels = fuzz_levels(in);
  }
  request.format.extras = {static_cast<ExtrasFormat::Kind>(in.below(4)),
                           in.flag() ? in.integer() : 0,
                           in.flag(),
                           in.flag(),
                           in.number(),
                           in.number()};
  std::vector<int64_t> class_ids;
  std::vector<float> extras;
  detect(context, request, [&](size_t count) {
    class_ids.resize(count);
    extras.resize(count * request.format.extras_written());
    return DetectionArrays{class_ids.data(), {}, {}, {}, {}, extras.data()};
  });
}

}  // namespace
}  // namespace halfbox

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace halfbox;
  Inputs in(data, size);
  const InstructionSet& set = instruction_sets()[in.below(instruction_sets().size())];
  if (!set.supported) return 0;
  const std::array targets{fuzz_nms, fuzz_resize, fuzz_letterbox, fuzz_detect};
  try {
    targets[in.below(targets.size())]({set.loops, nullptr}, in);
  } catch (const Error&) {
    // A refusal is the right answer to most of these.
  }
  return 0;
}
