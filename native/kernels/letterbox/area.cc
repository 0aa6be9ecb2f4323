#include "kernels/letterbox/area.h"

#include <algorithm>
#include <limits>

#include "kernels/letterbox/plane.h"
#include "kernels/letterbox/rows.h"

namespace halfbox {
namespace {

// The source pixels from `begin` to `end` that lie under one output pixel.
class Cover {
 public:
  Cover(size_t index, int64_t from, int64_t to) {
    // OpenCV leaves out a pixel of which no more than this is covered.
    constexpr double kSliver = 1e-3;
    const double factor = shrink_factor(from, to);
    const double left = static_cast<double>(index) * factor;
    const double right = left + factor;
    width_ = std::min(factor, static_cast<double>(from) - left);
    whole_end_ = std::min(static_cast<int64_t>(std::floor(right)), from - 1);
    whole_begin_ = std::min(static_cast<int64_t>(std::ceil(left)), whole_end_);
    ahead_ = static_cast<double>(whole_begin_) - left;
    behind_ = std::min({right - static_cast<double>(whole_end_), 1.0, width_});
    begin = whole_begin_ - (ahead_ > kSliver ? 1 : 0);
    end = whole_end_ + (behind_ > kSliver ? 1 : 0);
  }

  float weight(int64_t source) const {
    const double covered = source < whole_begin_ ? ahead_ : source < whole_end_ ? 1 : behind_;
    return static_cast<float>(covered / width_);
  }

  int64_t begin, end;

 private:
  int64_t whole_begin_, whole_end_;
  double width_, ahead_, behind_;
};

// Draws output rows in ascending order, and the planes of each row in turn.
class AreaRows {
 public:
  AreaRows(const VectorLoops& loops, const LetterboxPlan& plan, const AreaWindows& windows)
      : loops_(loops),
        plan_(plan),
        windows_(windows),
        source_(plan.image),
        narrowed_(3 * windows.columns.stride),
        sums_(narrowed_.size()) {}

  void operator()(size_t y, size_t plane, MutableFloats row) {
    const AreaAxis& columns = windows_.columns;
    if (plane == 0 && windows_.whole && windows_.rows.length * columns.length <= kMaxBlockArea) {
      add_blocks_under(y);
    } else if (plane == 0) {
      add_rows_under(y);
    }
    const size_t summed = plan_.image.channels == 1 ? 0 : plane;
    loops_.round_pixel_row({sums_.data() + summed * columns.stride, windows_.scale(),
                            plan_.normalisation.mean[plane], plan_.normalisation.deviation[plane]},
                           columns.count, row);
  }

 private:
  // The sum of this many pixel values fits in 16 bits.
  static constexpr size_t kMaxBlockArea = 256;

  // Whole numbers add up alike in any order, so the rows go first, as plain runs of bytes.
  void add_blocks_under(size_t y) {
    const Image& image = plan_.image;
    const AreaAxis columns = windows_.columns;
    const auto step = static_cast<size_t>(image.channels);
    const size_t row_bytes = static_cast<size_t>(image.width) * step;
    std::array<uint16_t, 4> block{};
    column_sums_.assign(row_bytes + block.size(), 0);
    for (size_t tap = 0; tap < windows_.rows.length; ++tap) {
      loops_.add_pixel_bytes(image.bytes + (windows_.rows.first[y] + tap) * image.row_stride,
                             row_bytes, column_sums_.data());
    }
    std::array<float*, 3> planes{&sums_[0], &sums_[columns.stride], &sums_[2 * columns.stride]};
    if (image.channel_of(0) != 0) std::swap(planes[0], planes[2]);
    const uint16_t* next = column_sums_.data();
    for (size_t x = 0; x < columns.count; ++x) {
      // One addition serves all the channels of a pixel, as none carries into the next.
      uint64_t total = 0;
      for (size_t tap = 0; tap < columns.length; ++tap, next += step) {
        uint64_t pixel = 0;
        std::memcpy(&pixel, next, sizeof pixel);
        total += pixel;
      }
      std::memcpy(block.data(), &total, sizeof total);
      for (size_t channel = 0; channel < 3; ++channel) planes[channel][x] = block[channel];
    }
  }

  void add_rows_under(size_t y) {
    const Image& image = plan_.image;
    std::fill(sums_.begin(), sums_.end(), 0.0F);
    for (size_t tap = 0; tap < windows_.rows.length; ++tap) {
      const float weight = windows_.rows.weight(y, tap);
      if (weight == 0) continue;
      // Two output rows share the source row that their border crosses.
      const int32_t source_y = windows_.rows.first[y] + static_cast<int32_t>(tap);
      if (source_y != held_) {
        loops_.average_pixel_row(source_.readable(source_y), static_cast<size_t>(image.channels),
                                 windows_.columns, image.plane_channels(), narrowed_.data());
        held_ = source_y;
      }
      loops_.add_weighted_row(narrowed_.data(), weight, sums_.size(), sums_.data());
    }
  }

  const VectorLoops& loops_;
  const LetterboxPlan& plan_;
  const AreaWindows& windows_;
  SourceRows source_;
  std::vector<float> narrowed_, sums_;
  std::vector<uint16_t> column_sums_;
  int32_t held_ = -1;
};

}  // namespace

bool is_whole_factor(int64_t from, int64_t to) {
  const double factor = shrink_factor(from, to);
  return std::abs(factor - std::round(factor)) < std::numeric_limits<double>::epsilon();
}

AreaTaps::AreaTaps(int64_t from, int64_t to, int64_t step, bool whole)
    : count(static_cast<size_t>(to)) {
  for (size_t i = 0; i < count; ++i) {
    const Cover cover(i, from, to);
    length = std::max(length, static_cast<size_t>(cover.end - cover.begin));
  }
  const size_t multiple = length <= kMaxVectorLength ? FixedTaps::kPadding : 1;
  first.resize((count + multiple - 1) / multiple * multiple);
  weights.resize(length * first.size());
  for (size_t i = 0; i < count; ++i) {
    const Cover cover(i, from, to);
    const int64_t start = std::min(cover.begin, from - static_cast<int64_t>(length));
    first[i] = static_cast<int32_t>(start * step);
    for (int64_t source = cover.begin; source < cover.end; ++source)
      weights[(source - start) * first.size() + i] = whole ? 1 : cover.weight(source);
  }
}

void letterbox_area(const Context& context, const LetterboxPlan& plan, MutableFloats output) {
  const Image& image = plan.image;
  const bool whole = plan.has_whole_factors();
  const AreaTaps rows(image.height, plan.placement.height, 1, whole);
  const AreaTaps columns(image.width, plan.placement.width, image.channels, whole);
  const AreaWindows windows{rows.axis(), columns.axis(), whole};
  if (context.loops && std::max(rows.length, columns.length) <= AreaTaps::kMaxVectorLength)
    return walk_rows(context, plan, output,
                     [&] { return AreaRows(*context.loops, plan, windows); });
  for (size_t plane = 0; plane < plan.planes(); ++plane) {
    const uint8_t* bytes = image.bytes + image.channel_of(plane);
    draw_plane(context, plan, plane, output, [&](size_t y, size_t x) {
      return windows.pixel_value_at(bytes, image.row_stride, image.channels, y, x);
    });
  }
}

}  // namespace halfbox
