#include "kernels/letterbox/bytes.h"

#include "kernels/vector_loops.h"

namespace halfbox {

void letterbox_to_bytes(const Context& context, LetterboxPlan plan, Quantisation quantisation,
                        uint8_t* output) {
  if (!context.loops) {
    std::vector<float> values(element_count(plan.output_shape()));
    letterbox(context, plan, {values.data()});
    for (size_t i = 0; i < values.size(); ++i) output[i] = quantisation.byte_of(values[i]);
    return;
  }
  const auto width = static_cast<size_t>(plan.placement.output_width);
  const std::function<void(const float*, size_t)> take_row = [&](const float* row, size_t offset) {
    context.loops->conv.int8.round_to_bytes(row, width, quantisation, output + offset);
  };
  plan.take_row = &take_row;
  letterbox(context, plan, {});
}

}  // namespace halfbox
