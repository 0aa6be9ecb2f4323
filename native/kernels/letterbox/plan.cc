#include "kernels/letterbox/area.h"
#include "kernels/letterbox/letterbox.h"

namespace halfbox {
namespace {

OpenCvMode settle_mode(OpenCvMode mode, const Image& image, const Placement& place) {
  if (mode != OpenCvMode::kArea && mode != OpenCvMode::kAreaOrLinear) return mode;
  if (place.height > image.height || place.width > image.width)
    return mode == OpenCvMode::kArea ? OpenCvMode::kEnlargingArea : OpenCvMode::kLinear;
  const auto shrinks_by = [&](int64_t factor) {
    return image.height == factor * place.height && image.width == factor * place.width;
  };
  // When it halves both sides, INTER_AREA rounds a tie up, and so equals INTER_LINEAR.
  return shrinks_by(1) || shrinks_by(2) ? OpenCvMode::kLinear : OpenCvMode::kArea;
}

}  // namespace

bool LetterboxPlan::has_whole_factors() const {
  return is_whole_factor(image.height, placement.height) &&
         is_whole_factor(image.width, placement.width);
}

LetterboxPlan::LetterboxPlan(const Image& image, const Placement& placement,
                             const Normalisation& normalisation, OpenCvMode mode, Colours colours)
    : image(image),
      placement(placement),
      normalisation(normalisation),
      mode(mode),
      colours(colours) {
  // Positions are computed in fp32, which counts exactly up to here.
  constexpr int64_t kMaxSide = int64_t{1} << 24;
  for (const int64_t side : {image.height, image.width, placement.output_height,
                             placement.output_width, placement.height, placement.width}) {
    require(side >= 1 && side <= kMaxSide, "a side must be 1 to ", kMaxSide, " pixels; received ",
            side);
  }
  require(image.channels == 1 || image.channels == 3 || image.channels == 4,
          "a pixel must have 1, 3 or 4 channels; received ", image.channels);
  const int64_t row_bytes = image.width * image.channels;
  require(image.row_stride >= row_bytes && image.row_stride <= kMaxAxisLength,
          "the row stride must be ", row_bytes, " to ", kMaxAxisLength, " bytes; received ",
          image.row_stride);
  const auto needed = static_cast<size_t>((image.height - 1) * image.row_stride + row_bytes);
  require(image.byte_count >= needed, "the image needs ", needed, " bytes; received ",
          image.byte_count);
  require(placement.top >= 0 && placement.top <= placement.output_height - placement.height &&
              placement.left >= 0 && placement.left <= placement.output_width - placement.width,
          "the placed image must lie inside the output");
  element_count(output_shape());
  this->mode = settle_mode(mode, image, placement);
}

}  // namespace halfbox
