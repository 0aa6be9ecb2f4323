#include <cmath>
#include <numeric>

#include "base/growth.h"
#include "base/names.h"
#include "kernels/resize/resize.h"

namespace halfbox {
namespace {

std::vector<size_t> resolve_axes(const std::vector<int64_t>& given, size_t rank) {
  std::vector<size_t> axes(given.empty() ? rank : 0);
  std::iota(axes.begin(), axes.end(), size_t{0});
  const auto signed_rank = static_cast<int64_t>(rank);
  for (const int64_t axis : given) {
    require(axis >= -signed_rank && axis < signed_rank, "there is no axis ", axis,
            " in an input of rank ", rank);
    const auto resolved = static_cast<size_t>(axis < 0 ? axis + signed_rank : axis);
    require(std::count(axes.begin(), axes.end(), resolved) == 0, "axis ", axis, " is given twice");
    axes.push_back(resolved);
  }
  return axes;
}

void require_affordable(const Shape& input, const Shape& output) {
  if (element_count(output) == 0) return;
  // The tables of an axis take 32 bytes for each position.
  constexpr int64_t kMaxEnlargedLength = int64_t{1} << 26;
  // The axes are resized in order, so a step on the way can be larger than either end.
  Shape step = input;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    require(output[axis] <= std::max(input[axis], kMaxEnlargedLength), "cannot resize ", input,
            " to ", output, ": an enlarged axis is longer than ", kMaxEnlargedLength);
    step[axis] = output[axis];
    // The last two axes take one step.
    if (axis + 2 != input.size())
      require_bounded_growth(step, [&] { return element_count(input); });
  }
}

}  // namespace

ResizeOptions ResizeOptions::parse(const std::string& mode, const std::string& coordinates,
                                   const std::string& rounding, const std::string& arithmetic) {
  return {
      parse_name<Interpolation>(
          "the mode", mode,
          {{"nearest", Interpolation::kNearest}, {"linear", Interpolation::kLinear}}),
      parse_name<Coordinates>("the coordinates", coordinates,
                              {{"asymmetric", Coordinates::kAsymmetric},
                               {"half_pixel", Coordinates::kHalfPixel},
                               {"pytorch_half_pixel", Coordinates::kPytorchHalfPixel},
                               {"align_corners", Coordinates::kAlignCorners}}),
      parse_name<Rounding>("the rounding", rounding,
                           {{"floor", Rounding::kFloor},
                            {"ceil", Rounding::kCeil},
                            {"round_prefer_floor", Rounding::kPreferFloor},
                            {"round_prefer_ceil", Rounding::kPreferCeil},
                            {"floor_or_ceil", Rounding::kFloorOrCeil}}),
      parse_name<Arithmetic>(
          "the arithmetic", arithmetic,
          {{"onnxruntime", Arithmetic::kOnnxRuntime}, {"pytorch", Arithmetic::kPytorch}}),
  };
}

bool is_whole_length(float scaled) {
  return std::abs(scaled - std::round(scaled)) <= scaled * 0x1p-22F;
}

ResizePlan::ResizePlan(const Shape& input, const ResizeTarget& target, const ResizeOptions& options)
    : input(input), output(input), scales(input.size(), 1.0F), options(options) {
  constexpr size_t kMaxRank = 64;
  require(!input.empty() && input.size() <= kMaxRank, "the input must have 1 to ", kMaxRank,
          " axes; received ", input.size());
  require(target.scales.empty() != target.sizes.empty(), "give either scales or sizes");
  const std::vector<size_t> axes = resolve_axes(target.axes, input.size());
  const size_t given = target.scales.size() + target.sizes.size();
  require(given == axes.size(), "expected ", axes.size(), " scales or sizes; received ", given);

  for (size_t i = 0; i < axes.size(); ++i) {
    const size_t axis = axes[i];
    const auto length = static_cast<float>(input[axis]);
    if (target.sizes.empty()) {
      scales[axis] = target.scales[i];
      // ONNX Runtime multiplies in fp32, so that 10 * 0.7 is 7.
      const float scaled = scales[axis] * length;
      require(scales[axis] > 0 && scaled < 0x1p31F, "the scale ", scales[axis],
              " must be above 0 and give a length below 2^31");
      const bool rounds = options.arithmetic == Arithmetic::kPytorch && is_whole_length(scaled);
      const auto resized = static_cast<int64_t>(rounds ? std::round(scaled) : scaled);
      output[axis] = scales[axis] == 1 ? input[axis] : resized;
    } else {
      output[axis] = target.sizes[i];
      require(input[axis] > 0 || output[axis] == 0, "the empty axis ", axis, " cannot be enlarged");
      if (input[axis] > 0) scales[axis] = static_cast<float>(output[axis]) / length;
    }
  }
  for (size_t axis = 0; axis < input.size(); ++axis) {
    require(std::max(input[axis], output[axis]) <= kMaxAxisLength, "cannot resize ", input, " to ",
            output, ": an axis is longer than ", kMaxAxisLength);
  }
  require_affordable(input, output);
  // ONNX Runtime copies when no length changes, even under a scale such as 1.05.
  if (output == input) scales.assign(input.size(), 1.0F);
}

}  // namespace halfbox
