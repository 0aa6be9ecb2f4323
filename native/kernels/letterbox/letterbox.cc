#include "kernels/letterbox/letterbox.h"

#include <cstring>

#include "kernels/letterbox/taps.h"
#include "simd/vector_loops.h"

namespace halfbox {
namespace {

// Source rows resized along their length, as three planes. Neighbouring output rows mostly read
// the same two, so the latest even and the latest odd row are kept.
class ResizedRows {
 public:
  ResizedRows(const VectorLoops& loops, const Picture& picture, const FixedTaps& columns)
      : loops_(loops), picture_(picture), columns_(columns), sums_(6 * columns.first.size()) {}

  const int32_t* get(int32_t y, size_t plane) {
    const size_t slot = static_cast<size_t>(y) % 2;
    int32_t* planes = sums_.data() + slot * 3 * columns_.first.size();
    if (held_[slot] != y) {
      const std::array<int, 3> channels{picture_.channel_of(0), picture_.channel_of(1),
                                        picture_.channel_of(2)};
      loops_.resize_pixel_row(readable_row(y), columns_, channels, planes);
      held_[slot] = y;
    }
    return planes + plane * columns_.first.size();
  }

 private:
  // Each pixel is read as four bytes, which near the end of the picture would pass its last byte.
  const uint8_t* readable_row(int32_t y) {
    const auto start = static_cast<size_t>(y * picture_.row_stride);
    const auto length = static_cast<size_t>(picture_.width * picture_.channels);
    if (start + length + 3 <= picture_.byte_count) return picture_.bytes + start;
    padded_.resize(length + 3);
    std::memcpy(padded_.data(), picture_.bytes + start, length);
    return padded_.data();
  }

  const VectorLoops& loops_;
  const Picture& picture_;
  const FixedTaps& columns_;
  std::vector<int32_t> sums_;
  std::array<int32_t, 2> held_{-1, -1};
  std::vector<uint8_t> padded_;
};

}  // namespace

void letterbox(const Context& context, const LetterboxPlan& plan, MutableFloats output) {
  if (!context.loops) return letterbox_reference(plan, output);

  const VectorLoops& loops = *context.loops;
  const Placement& place = plan.placement;
  const Normalisation& normalisation = plan.normalisation;
  const FixedTaps rows = row_taps(plan.picture.height, place.height);
  const FixedTaps columns = column_taps(plan.picture.width, place.width, plan.picture.channels);
  const auto height = static_cast<size_t>(place.canvas_height);
  const auto width = static_cast<size_t>(place.canvas_width);
  const auto top = static_cast<size_t>(place.top);
  const auto left = static_cast<size_t>(place.left);
  const size_t right = left + columns.count;

  context.split(height, 3 * width, [&](size_t begin, size_t end) {
    ResizedRows resized(loops, plan.picture, columns);
    for (size_t canvas_y = begin; canvas_y < end; ++canvas_y) {
      for (size_t plane = 0; plane < 3; ++plane) {
        const MutableFloats row = output + (plane * height + canvas_y) * width;
        const float padding = normalisation.apply(normalisation.padding, plane);
        if (canvas_y < top || canvas_y >= top + rows.count) {
          loops.fill(padding, width, row);
          continue;
        }
        const size_t y = canvas_y - top;
        const PixelRowBlend blend{resized.get(rows.first[y], plane),
                                  resized.get(rows.second[y], plane),
                                  rows.first_weight[y],
                                  rows.second_weight[y],
                                  normalisation.mean[plane],
                                  normalisation.deviation[plane]};
        loops.fill(padding, left, row);
        loops.blend_pixel_rows(blend, columns.count, row + left);
        loops.fill(padding, width - right, row + right);
      }
    }
  });
}

}  // namespace halfbox
