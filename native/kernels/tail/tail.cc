#include "kernels/tail/tail.h"

#include <algorithm>

#include "base/exp.h"
#include "kernels/vector_loops.h"

namespace halfbox {
namespace {

void reference_softmax_mean(Floats logits, size_t step, size_t count, const float* values,
                            size_t bins, MutableFloats output) {
  for (size_t i = 0; i < count; ++i) {
    float highest = logits[i];
    for (size_t bin = 1; bin < bins; ++bin) highest = std::max(highest, logits[bin * step + i]);
    float total = 0;
    float weighted = 0;
    for (size_t bin = 0; bin < bins; ++bin) {
      const float weight = portable_exp(logits[bin * step + i] - highest);
      total += weight;
      weighted += weight * values[bin];
    }
    output.set(i, weighted / total);
  }
}

void reference_sigmoid_rows(Floats logits, size_t step, size_t count, size_t channels,
                            MutableFloats output, size_t row_step) {
  for (size_t row = 0; row < count; ++row) {
    for (size_t channel = 0; channel < channels; ++channel) {
      output.set(row * row_step + channel, 1 / (1 + portable_exp(-logits[channel * step + row])));
    }
  }
}

const TailLoops& loops_of(const Context& context) {
  static constexpr TailLoops kReference{reference_softmax_mean, reference_sigmoid_rows};
  return context.loops ? context.loops->tail : kReference;
}

// Calls `work(group, first, count)` on pieces of each group that are small enough for the cache.
template <class Work>
void in_pieces(const Context& context, size_t groups, size_t length, size_t width,
               const Work& work) {
  constexpr size_t kPiece = 256;
  const size_t pieces = (length + kPiece - 1) / kPiece;
  context.split(groups * pieces, kPiece * width, [&](size_t begin, size_t end) {
    for (size_t piece = begin; piece < end; ++piece) {
      const size_t first = piece % pieces * kPiece;
      work(piece / pieces, first, std::min(kPiece, length - first));
    }
  });
}

template <class T>
void copy_rows(const void* from, size_t rows, size_t width, void* to, size_t row_step) {
  // By columns, since a row is far too short for a call to memcpy.
  for (size_t column = 0; column < width; ++column) {
    for (size_t row = 0; row < rows; ++row) {
      static_cast<T*>(to)[row * row_step + column] =
          static_cast<const T*>(from)[row * width + column];
    }
  }
}

}  // namespace

void softmax_mean(const Context& context, Floats logits, size_t groups, size_t length,
                  const std::vector<float>& values, MutableFloats output) {
  const size_t bins = values.size();
  in_pieces(context, groups, length, bins, [&](size_t group, size_t first, size_t count) {
    loops_of(context).softmax_mean(logits + (group * bins * length + first), length, count,
                                   values.data(), bins, output + (group * length + first));
  });
}

void sigmoid_rows(const Context& context, const Planes& logits, const std::vector<Rows>& ahead,
                  MutableFloats output) {
  size_t width = logits.count;
  for (const Rows& part : ahead) width += part.width;
  const size_t pixels = logits.pixels;
  const auto copy = output.type == FloatType::kFloat16 ? copy_rows<Half> : copy_rows<float>;
  in_pieces(context, logits.groups, pixels, width, [&](size_t group, size_t first, size_t count) {
    const size_t row = group * pixels + first;
    MutableFloats target = output + row * width;
    const size_t plane = group * logits.channels + logits.first;
    loops_of(context).sigmoid_rows(logits.values + (plane * pixels + first), pixels, count,
                                   logits.count, target + (width - logits.count), width);
    for (const Rows& part : ahead) {
      copy((part.values + row * part.width).data, count, part.width, target.data, width);
      target = target + part.width;
    }
  });
}

}  // namespace halfbox
