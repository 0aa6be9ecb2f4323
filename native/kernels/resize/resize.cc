// Each output row is a blend of two input rows, sampled along its length before or after. Axes
// before the last two are resized first, one at a time, by treating everything after such an axis
// as one long row.
#include "kernels/resize/resize.h"

#include <optional>

#include "kernels/resize/taps.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

constexpr size_t kMostBytesAhead = 16384;

struct PlanePass {
  size_t planes, height, width;
  const AxisTaps& rows;
  // Null leaves the columns as they are.
  const ColumnTable* columns;

  size_t output_width() const { return columns ? columns->width : width; }
};

// `begin` and `end` count output rows across all planes.
void resize_rows(const VectorLoops& loops, const PlanePass& pass, Floats input,
                 MutableFloats output, size_t begin, size_t end) {
  const std::vector<Tap>& taps = pass.rows.taps;
  const size_t output_width = pass.output_width();
  const size_t input_size = pass.planes * pass.height * pass.width;
  // The last window of a row reaches past its end.
  const size_t readable = pass.width + ColumnTable::kMaxWindowVectors * loops.lanes;
  AlignedVector<float> scratch(pass.columns ? readable : 0);
  size_t plane = begin / taps.size();
  size_t y = begin % taps.size();
  for (size_t row = begin; row < end; ++row, ++y) {
    if (y == taps.size()) {
      y = 0;
      ++plane;
    }
    const Tap& tap = taps[y];
    const size_t first = (plane * pass.height + tap.first) * pass.width;
    const size_t second = (plane * pass.height + tap.second) * pass.width;
    if (y + 1 < taps.size() && taps[y + 1].first > tap.second + 1) {
      // The processor cannot foresee a jump over rows.
      const Floats coming = input + (plane * pass.height + taps[y + 1].first) * pass.width;
      prefetch_bytes(coming.data, 0, std::min(pass.width * byte_size(input.type), kMostBytesAhead));
    }
    const MutableFloats target = output + row * output_width;
    const MutableFloats blended = pass.columns ? MutableFloats{scratch.data()} : target;
    Floats source = blended;
    if (first != second) {
      loops.blend(input + first, tap.first_weight, input + second, tap.second_weight, pass.width,
                  blended);
    } else if (pass.columns && first + readable <= input_size) {
      source = input + first;
    } else {
      loops.convert(input + first, pass.width, blended);
    }
    if (pass.columns) loops.sample_columns(source, *pass.columns, target);
  }
}

// For more rows than there were: each source row is sampled once, and an output row only blends.
void enlarge_rows(const VectorLoops& loops, const PlanePass& pass, Floats input,
                  MutableFloats output, size_t begin, size_t end) {
  constexpr size_t kBand = 8;
  const std::vector<Tap>& taps = pass.rows.taps;
  const size_t width = pass.output_width();
  const size_t slot_size = (width + 15) / 16 * 16;
  AlignedVector<float> band(kBand * pass.width + ColumnTable::kMaxWindowVectors * loops.lanes);
  AlignedVector<float> sampled(kBand * slot_size);
  for (size_t row = begin; row < end;) {
    const size_t y = row % taps.size();
    const auto first = static_cast<size_t>(taps[y].first);
    const size_t held = std::min(kBand, pass.height - first);
    loops.convert(input + (row / taps.size() * pass.height + first) * pass.width, held * pass.width,
                  MutableFloats{band.data()});
    for (size_t i = 0; i < held; ++i) {
      loops.sample_columns(Floats{&band[i * pass.width]}, *pass.columns,
                           MutableFloats{&sampled[i * slot_size]});
    }
    const size_t most = std::min(taps.size() - y, end - row);
    size_t count = 1;
    while (count < most && static_cast<size_t>(taps[y + count].second) < first + held) ++count;
    loops.blend_band({sampled.data(), slot_size, &taps[y], count}, width, output + row * width);
    row += count;
  }
}

void run(const Context& context, const PlanePass& pass, Floats input, MutableFloats output) {
  context.split(pass.planes * pass.rows.taps.size(), std::max(pass.width, pass.output_width()),
                [&](size_t begin, size_t end) {
                  const bool enlarges = pass.columns && pass.rows.taps.size() > pass.height;
                  (enlarges ? enlarge_rows : resize_rows)(*context.loops, pass, input, output,
                                                          begin, end);
                });
}

bool doubles(const AxisTaps& axis, size_t length) {
  bool repeats = axis.taps.size() == 2 * length;
  for (size_t i = 0; repeats && i < axis.taps.size(); ++i) {
    repeats = axis.taps[i].first == static_cast<int32_t>(i / 2) &&
              axis.taps[i].second == axis.taps[i].first;
  }
  return repeats;
}

}  // namespace

void resize(const Context& context, Floats input, const ResizePlan& plan, MutableFloats output) {
  if (element_count(plan.output) == 0) return;
  if (!context.loops) return resize_reference(input, plan, output);

  const size_t rank = plan.input.size();
  const size_t row_axis = rank < 2 ? 0 : rank - 2;
  Shape shape = plan.input;
  std::vector<float> intermediate;
  for (size_t axis = 0; axis < row_axis; ++axis) {
    const AxisTaps rows = axis_taps(plan, axis);
    if (rows.unchanged) continue;
    const PlanePass pass{product(shape, 0, axis), product(shape, axis, axis + 1),
                         product(shape, axis + 1, rank), rows, nullptr};
    shape[axis] = plan.output[axis];
    std::vector<float> resized(element_count(shape));
    run(context, pass, input, MutableFloats{resized.data()});
    intermediate = std::move(resized);
    input = Floats{intermediate.data()};
  }

  const AxisTaps rows = rank < 2 ? AxisTaps{{{0, 0, 1, 0}}} : axis_taps(plan, row_axis);
  const AxisTaps columns = axis_taps(plan, rank - 1);
  PlanePass pass{product(shape, 0, row_axis), product(shape, row_axis, rank - 1),
                 product(shape, rank - 1, rank), rows, nullptr};
  const size_t width = pass.width;
  if (input.type == output.type && width >= context.loops->lanes && doubles(rows, pass.height) &&
      doubles(columns, width)) {
    return context.split(pass.planes * pass.height, 2 * width, [&](size_t begin, size_t end) {
      context.loops->double_rows(input + begin * width, end - begin, width,
                                 output + 4 * begin * width);
    });
  }
  std::optional<ColumnTable> table;
  if (!columns.unchanged) pass.columns = &table.emplace(columns, context.loops->lanes);
  run(context, pass, input, output);
}

}  // namespace halfbox
