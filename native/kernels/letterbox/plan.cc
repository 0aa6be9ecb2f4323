#include "kernels/letterbox/letterbox.h"

namespace halfbox {

LetterboxPlan::LetterboxPlan(const Picture& picture, const Placement& placement,
                             const Normalisation& normalisation)
    : picture(picture), placement(placement), normalisation(normalisation) {
  // Positions are computed in fp32, which counts exactly up to here.
  constexpr int64_t kMaxSide = int64_t{1} << 24;
  for (const int64_t side : {picture.height, picture.width, placement.canvas_height,
                             placement.canvas_width, placement.height, placement.width}) {
    require(side >= 1 && side <= kMaxSide, "a side must be 1 to ", kMaxSide, " pixels; received ",
            side);
  }
  require(picture.channels == 1 || picture.channels == 3 || picture.channels == 4,
          "a pixel must have 1, 3 or 4 channels; received ", picture.channels);
  const int64_t row_bytes = picture.width * picture.channels;
  require(picture.row_stride >= row_bytes && picture.row_stride <= kMaxAxisLength,
          "the row stride must be ", row_bytes, " to ", kMaxAxisLength, " bytes; received ",
          picture.row_stride);
  const auto needed = static_cast<size_t>((picture.height - 1) * picture.row_stride + row_bytes);
  require(picture.byte_count >= needed, "the picture needs ", needed, " bytes; received ",
          picture.byte_count);
  require(placement.top >= 0 && placement.top <= placement.canvas_height - placement.height &&
              placement.left >= 0 && placement.left <= placement.canvas_width - placement.width,
          "the placed picture must lie inside the canvas");
  element_count(output_shape());
}

}  // namespace halfbox
