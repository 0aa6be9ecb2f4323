// The fused tails of a session's graph. They take whatever the nodes that they replace would.
#include "kernels/tail/tail.h"
#include "ort/ops/domain.h"

namespace halfbox::ort {
namespace {

// The logits have rank 4, with the bins on `axis`. The output has the other axes, and 1 channel.
Kernel create_softmax_mean(const Attributes& attributes) {
  const int64_t axis = attributes.integer("axis", 1);
  const std::vector<float> values = attributes.numbers("values");
  require(axis == 1 || axis == 2, "the axis must be 1 or 2");
  require(!values.empty(), "values must not be empty");
  return [axis = static_cast<size_t>(axis), values](const Call& call) {
    const TensorView logits = call.input(0);
    const Shape& shape = logits.shape;
    require(shape.size() == 4 && static_cast<size_t>(shape[axis]) == values.size(), "expected ",
            values.size(), " bins on axis ", axis, " of 4; received ", shape);
    const TensorView output = call.output(0, {shape[0], 1, shape[3 - axis], shape[3]});
    if (output.count() == 0) return;
    softmax_mean(call.kernel_context(), logits.floats(), product(shape, 0, axis),
                 product(shape, axis + 1, 4), values, output.floats());
  };
}

// The logits are [batch, anchors, channels, height, width]. Any further inputs, and the output, are
// [batch, anchors, height, width, values].
Kernel create_sigmoid_rows(const Attributes& attributes) {
  const int64_t start = attributes.integer("start", 0);
  const int64_t end = attributes.integer("end", 0);
  require(start >= 0 && end >= start, "start and end must be in order, from 0 up");
  return [start, end](const Call& call) {
    const TensorView logits = call.input(0);
    const Shape& from = logits.shape;
    require(from.size() == 5, "expected logits of rank 5; received ", from);
    const int64_t first = std::min(start, from[2]);
    const int64_t count = std::min(end, from[2]) - first;
    Shape shape{from[0], from[1], from[3], from[4], count};
    std::vector<Rows> ahead;
    for (size_t i = 1; i < call.input_count(); ++i) {
      const TensorView part = call.input(i);
      require(
          part.shape.size() == 5 && std::equal(shape.begin(), shape.end() - 1, part.shape.begin()),
          "rows of ", part.shape, " cannot be joined to those of ", from);
      require(part.shape[4] <= kMaxAxisLength, "the rows of ", part.shape, " are too long");
      ahead.push_back({part.floats(), static_cast<size_t>(part.shape[4])});
      shape[4] += part.shape[4];
    }
    const TensorView output = call.output(0, shape);
    if (output.count() == 0) return;
    const Planes planes{
        logits.floats(),     product(from, 0, 2),        product(from, 2, 3),
        product(from, 3, 5), static_cast<size_t>(first), static_cast<size_t>(count)};
    sigmoid_rows(call.kernel_context(), planes, ahead, output.floats());
  };
}

}  // namespace

Signature softmax_mean_signature(ElementType type) {
  return {"SoftmaxMean", {{type}}, {{type}}, create_softmax_mean};
}

Signature sigmoid_rows_signature(ElementType type) {
  return {"SigmoidRows", {{type, kVariadic}}, {{type}}, create_sigmoid_rows};
}

}  // namespace halfbox::ort
