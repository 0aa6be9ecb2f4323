// The axes are blended in the order of the CPU's kernel, so the two agree to the last bit.
#include "cuda/pack.cuh"
#include "kernels/cuda_kernels.h"
#include "kernels/resize/axis_map.h"

namespace halfbox::cuda {
namespace {

// A thread works out the taps of a few columns once, and walks down this many rows with them.
constexpr uint32_t kBandRows = 8;

struct Planes {
  AxisMap rows, columns;
  // Across all planes.
  size_t output_rows;
  // The threads that share a row.
  uint32_t groups;
  // Whether every row starts a pack. If not, a thread's columns lie `groups` apart, so that the
  // narrow stores of neighbouring threads still fall side by side.
  bool packed;
};

// With more rows than before, each source row is sampled once and an output row only blends.
template <class In, uint32_t kSize>
struct SampledRows {
  __device__ float at(uint32_t i, const Tap& row) const { return row.blend(upper[i], lower[i]); }

  __device__ void move_to(const In* first, const In* second, const Tap* columns) {
    if (first != upper_source) {
      if (first == lower_source) {
        for (uint32_t i = 0; i < kSize; ++i) upper[i] = lower[i];
      } else {
        sample(first, columns, upper);
      }
      upper_source = first;
    }
    if (second != first && second != lower_source) {
      sample(second, columns, lower);
      lower_source = second;
    }
  }

  __device__ static void sample(const In* row, const Tap* columns, float* values) {
    for (uint32_t i = 0; i < kSize; ++i) {
      values[i] = columns[i].blend(widen(row[columns[i].first]), widen(row[columns[i].second]));
    }
  }

  const In *upper_source, *lower_source;
  float upper[kSize], lower[kSize];
};

template <class In, class Out, bool kEnlarges>
__global__ void resize_planes(const In* __restrict__ input, Planes planes,
                              Out* __restrict__ output) {
  constexpr uint32_t kSize = Pack<Out>::kSize;
  const size_t first_row = thread_index() / planes.groups * kBandRows;
  if (first_row >= planes.output_rows) return;
  const auto group = static_cast<uint32_t>(thread_index() % planes.groups);
  const auto width = static_cast<uint32_t>(planes.columns.to);
  const uint32_t left = planes.packed ? group * kSize : group;
  const uint32_t step = planes.packed ? 1 : planes.groups;
  Tap columns[kSize];
  HALFBOX_UNROLL
  for (uint32_t i = 0; i < kSize; ++i) {
    columns[i] = planes.columns.tap(static_cast<int32_t>(std::min(left + i * step, width - 1)));
  }

  const auto source_width = static_cast<size_t>(planes.columns.from);
  const size_t plane_size = source_width * planes.rows.from;
  const In* plane = input + first_row / planes.rows.to * plane_size;
  auto y = static_cast<int32_t>(first_row % planes.rows.to);
  [[maybe_unused]] SampledRows<In, kSize> sampled{};
  for (size_t row = first_row; row < std::min(first_row + kBandRows, planes.output_rows); ++row) {
    const Tap tap = planes.rows.tap(y);
    const In* first = plane + tap.first * source_width;
    const In* second = plane + tap.second * source_width;
    Pack<Out> pack;
    if constexpr (kEnlarges) {
      sampled.move_to(first, second, columns);
      for (uint32_t i = 0; i < kSize; ++i) pack.set(i, sampled.at(i, tap));
    } else {
      const auto at = [&](int32_t x) { return tap.blend(widen(first[x]), widen(second[x])); };
      for (uint32_t i = 0; i < kSize; ++i) {
        pack.set(i, columns[i].blend(at(columns[i].first), at(columns[i].second)));
      }
    }

    Out* target = output + row * width + left;
    if (planes.packed) {
      pack.store_whole(target);
    } else {
      for (uint32_t i = 0; i < kSize; ++i) {
        if (left + i * step < width) target[i * step] = pack.values[i];
      }
    }
    if (++y == planes.rows.to) {
      y = 0;
      plane += plane_size;
    }
  }
}

// For an axis before the last two, with `inner` values to each of its positions.
template <class In>
__global__ void resize_axis(const In* input, AxisMap axis, size_t inner, size_t count,
                            float* output) {
  const size_t i = thread_index();
  if (i >= count) return;
  const Tap tap = axis.tap(static_cast<int32_t>(i / inner % axis.to));
  const In* line = input + i / inner / axis.to * axis.from * inner + i % inner;
  output[i] = tap.blend(widen(line[tap.first * inner]), widen(line[tap.second * inner]));
}

template <class In, class Out>
void launch_planes(const Stream& on, const In* input, const ResizePlan& plan, Out* output) {
  const size_t rank = plan.input.size();
  const AxisMap rows = rank < 2 ? AxisMap() : AxisMap(plan, rank - 2);
  const AxisMap columns(plan, rank - 1);
  const auto width = static_cast<size_t>(columns.to);
  const Planes planes{rows, columns, product(plan.output, 0, rank - 1),
                      static_cast<uint32_t>(groups_of(Pack<Out>::kSize, width)),
                      width % Pack<Out>::kSize == 0 && Pack<Out>::fits(output, width)};
  const auto kernel =
      rows.to > rows.from ? resize_planes<In, Out, true> : resize_planes<In, Out, false>;
  launch(on, threads_for(groups_of(kBandRows, planes.output_rows) * planes.groups), kernel, input,
         planes, output);
}

}  // namespace

void CudaKernels::resize(Floats input, const ResizePlan& plan, MutableFloats output) const {
  if (element_count(plan.output) == 0) return;
  Shape shape = plan.input;
  for (size_t axis = 0; axis + 2 < shape.size(); ++axis) {
    const AxisMap map(plan, axis);
    if (map.unchanged) continue;
    shape[axis] = plan.output[axis];
    const size_t count = element_count(shape);
    auto* resized = stream_.workspace<float>(count);
    typed(input, [&](const auto* values) {
      launch(stream_, threads_for(count), resize_axis<Pointee<decltype(values)>>, values, map,
             product(shape, axis + 1, shape.size()), count, resized);
    });
    input = Floats{resized};
  }
  if (input.type == FloatType::kFloat16) {
    return launch_planes(stream_, static_cast<const Half*>(input.data), plan,
                         static_cast<Half*>(output.data));
  }
  typed(output, [&](auto* target) {
    launch_planes(stream_, static_cast<const float*>(input.data), plan, target);
  });
}

}  // namespace halfbox::cuda
