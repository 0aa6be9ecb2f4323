#include <cmath>

#include "kernels/masks/masks.h"

namespace halfbox {
namespace {

// fp32 holds every pixel's centre up to here.
constexpr int64_t kLongestSide = int64_t{1} << 23;

MaskSource source_of(const FloatTensor& prototypes, int64_t batch_index,
                     const FloatTensor& coefficients, size_t count, const PlacedSide& rows,
                     const PlacedSide& columns) {
  const Shape& shape = prototypes.shape;
  require(
      shape.size() == 4 && element_count(shape) > 0 && batch_index >= 0 && batch_index < shape[0],
      "there is no image ", batch_index, " in prototypes of shape ", shape);
  const Shape wanted{static_cast<int64_t>(count), shape[1]};
  require(coefficients.shape == wanted && coefficients.values.type == FloatType::kFloat32,
          "the coefficients must be fp32 of shape ", wanted, "; received ", coefficients.shape);
  return {prototypes.values + static_cast<size_t>(batch_index) * product(shape, 1, 4),
          static_cast<const float*>(coefficients.values.data), static_cast<size_t>(shape[1]),
          MaskAxis(rows, shape[2]), MaskAxis(columns, shape[3])};
}

// The first pixel at or after an edge.
uint32_t pixel_from(float edge, int64_t side) {
  return edge > 0 ? static_cast<uint32_t>(std::ceil(std::min(edge, static_cast<float>(side)))) : 0;
}

}  // namespace

MaskAxis::MaskAxis(const PlacedSide& side, int64_t count) {
  const auto is_side = [](int64_t length) { return length > 0 && length <= kLongestSide; };
  require(is_side(side.image) && is_side(side.network_input) && is_side(side.length) &&
              is_side(count) && side.start >= 0 && side.start <= side.network_input - side.length,
          "masks cannot be drawn for a side of ", side.image, " at ", side.start, " with length ",
          side.length, " of ", side.network_input);
  cells = static_cast<uint32_t>(count);
  lowest = static_cast<uint32_t>(side.start * count / side.network_input);
  highest = static_cast<uint32_t>(((side.start + side.length) * count - 1) / side.network_input);
  const double scale = static_cast<double>(count) / static_cast<double>(side.network_input);
  start = static_cast<float>(static_cast<double>(side.start) * scale - 0.5);
  step = static_cast<float>(static_cast<double>(side.length) * scale /
                            static_cast<double>(side.image));
}

MaskPlan::MaskPlan(const FloatTensor& prototypes, int64_t batch_index,
                   const FloatTensor& coefficients, const std::vector<Box>& boxes,
                   const PlacedSide& rows, const PlacedSide& columns)
    : source(source_of(prototypes, batch_index, coefficients, boxes.size(), rows, columns)) {
  for (const Box& box : boxes) {
    const uint32_t x = pixel_from(box.x1, columns.image);
    const uint32_t y = pixel_from(box.y1, rows.image);
    const uint32_t width = std::max(pixel_from(box.x2, columns.image), x) - x;
    const uint32_t height = std::max(pixel_from(box.y2, rows.image), y) - y;
    windows.push_back({x, y, width, width > 0 ? height : 0, bytes});
    bytes += size_t{width} * height;
    require(bytes < size_t{1} << 62, "the boxes are too large");
  }
}

}  // namespace halfbox
