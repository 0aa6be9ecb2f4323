// Detect or DetectExtras, for heads that are in NCHWc and perhaps quantised.
#include "kernels/detect/screen.h"
#include "ort/ops/private/detect_extras_op.h"

namespace halfbox::ort {
namespace {

BlockedHead read_head(const TensorView& tensor, int64_t channels, int64_t image) {
  const Shape& shape = tensor.shape;
  require(shape.size() == 5 && shape[4] == kBlock && tensor.count() > 0 && channels > 0 &&
              blocks_for(channels) <= static_cast<size_t>(shape[1]) && image >= 0 &&
              image < shape[0],
          "the head ", shape, " does not have image ", image, " with ", channels, " channels");
  const Extent extent{static_cast<size_t>(shape[2]), static_cast<size_t>(shape[3])};
  BlockedHead head{{{}, tensor.floats().type, extent}, static_cast<size_t>(channels), {}};
  for (size_t block = 0; block < blocks_for(channels); ++block) {
    const size_t offset = (image * shape[1] + block) * extent.pixels() * kBlock;
    head.blocks.push_back(static_cast<const char*>(tensor.data) + byte_count(tensor.type, offset));
  }
  return head;
}

Kernel create_kernel(const Attributes& attributes) {
  const std::vector<int64_t> channels = attributes.integers("channels");
  const std::vector<float> scales = attributes.numbers("scales");
  const std::vector<int64_t> zeros = attributes.integers("zeros");
  require(kFirstHeadInput + channels.size() == attributes.input_count(),
          "each head needs a number of channels");
  const auto read_heads = [=](const Call& call, DetectRequest& request) {
    std::vector<BlockedHead> heads;
    for (size_t i = 0; i < channels.size(); ++i) {
      const TensorView tensor = call.input(kFirstHeadInput + i);
      heads.push_back(read_head(tensor, channels[i], request.format.batch_index));
      if (tensor.type != kUint8) continue;
      require(i < scales.size() && i < zeros.size(), "each head in bytes needs a quantisation");
      heads.back().quantisation = Quantisation(scales[i], zeros[i]);
    }
    return screen_heads(call.kernel_context(), heads, request);
  };
  return detect_kernel(attributes, read_format_with_extras(attributes), Blend::kNone, read_heads);
}

}  // namespace

Signature blocked_detect_signature(ElementType heads) {
  Signature signature = detect_extras_signature(heads);
  signature.name = "BlockedDetect";
  signature.create_kernel = create_kernel;
  return signature;
}

}  // namespace halfbox::ort
