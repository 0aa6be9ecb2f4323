// The layers between convolutions that stay in NCHWc.
#include "kernels/conv/between.h"
#include "kernels/conv/between_int8.h"
#include "ort/ops/private/features.h"

namespace halfbox::ort {
namespace {

// `extent_after` sizes the output, and `compute` writes one image's.
template <class ExtentAfter, class Compute>
Kernel for_each_image(const Attributes& attributes, ExtentAfter extent_after, Compute compute) {
  return [=, features = required_features(attributes)](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    const NchwcOutput output(call, images.size(), images[0].blocks.size(),
                             extent_after(images[0].extent));
    for (size_t i = 0; i < images.size(); ++i)
      compute(call.kernel_context(), images[i], output.of(i));
  };
}

Kernel create_pool(const Attributes& attributes) {
  const Window window = read_window(attributes);
  const Pooling pooling = attributes.flag("average") ? Pooling::kAverage : Pooling::kMax;
  return for_each_image(
      attributes, [=](Extent from) { return window.output(from); },
      [=](const Context& context, const NchwcView& input, MutableFloats output) {
        pool(context, input, window, pooling, output);
      });
}

Kernel create_byte_pool(const Attributes& attributes) {
  const Window window = read_window(attributes);
  require(!attributes.flag("average"), "bytes have no average");
  return for_each_image(
      attributes, [=](Extent from) { return window.output(from); },
      [=](const Context& context, const NchwcView& input, MutableFloats output) {
        max_pool_bytes(context, input, window, static_cast<uint8_t*>(output.data));
      });
}

Kernel create_mean(const Attributes& attributes) {
  return for_each_image(
      attributes,
      [](Extent) {
        return Extent{1, 1};
      },
      average_all);
}

template <size_t kValueSize>
Kernel create_double(const Attributes& attributes) {
  const auto doubled = [](Extent from) { return Extent{2 * from.height, 2 * from.width}; };
  return for_each_image(attributes, doubled,
                        [](const Context& context, const NchwcView& input, MutableFloats output) {
                          double_size(context, input, kValueSize, output.data);
                        });
}

Kernel create_interleave(const Attributes& attributes) {
  return [features = required_features(attributes)](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    const Extent from = images[0].extent;
    const NchwcOutput output(call, images.size(), (images[0].blocks.size() + 3) / 4,
                             {2 * from.height, 2 * from.width});
    for (size_t i = 0; i < images.size(); ++i)
      interleave(call.kernel_context(), images[i], output.of(i));
  };
}

Kernel create_gather(const Attributes& attributes) {
  const std::vector<int64_t> positions = attributes.integers("positions");
  require(!positions.empty(), "positions must not be empty");
  return [=, features = required_features(attributes)](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    const NchwcOutput output(call, images.size(), blocks_for(positions.size()), images[0].extent);
    for (size_t i = 0; i < images.size(); ++i)
      gather_channels(call.kernel_context(), images[i], positions, output.of(i));
  };
}

Kernel create_combine(const Attributes& attributes) {
  const Features first(attributes, "segments", 0);
  const Features second(attributes, "other_segments", first.end_input());
  require(!first.empty() && !second.empty(), "segments must not be empty");
  require_input_count(attributes, second.end_input());
  const Combining combining = attributes.flag("multiply") ? Combining::kMultiply : Combining::kAdd;
  return [=](const Call& call) {
    const std::vector<NchwcView> a = first.read(call);
    const std::vector<NchwcView> b = second.read(call);
    require(a.size() == b.size() || a.size() == 1 || b.size() == 1, "batches of ", a.size(),
            " and ", b.size(), " cannot be combined");
    const size_t batch = std::max(a.size(), b.size());
    const NchwcOutput output(call, batch, a[0].blocks.size(),
                             combined_extent(a[0].extent, b[0].extent));
    for (size_t i = 0; i < batch; ++i)
      combine(call.kernel_context(), a[i % a.size()], b[i % b.size()], combining, output.of(i));
  };
}

}  // namespace

std::vector<Signature> between_signatures(ElementType type) {
  const std::vector<Parameter> inputs{{type, kVariadic}};
  if (type == kUint8)
    return {{"BlockedPool", inputs, {{type}}, create_byte_pool},
            {"BlockedDouble", inputs, {{type}}, create_double<1>}};
  return {
      {"BlockedPool", inputs, {{type}}, create_pool},
      {"BlockedMean", inputs, {{type}}, create_mean},
      {"BlockedDouble", inputs, {{type}}, type == kFloat16 ? create_double<2> : create_double<4>},
      {"BlockedInterleave", inputs, {{type}}, create_interleave},
      {"BlockedGather", inputs, {{type}}, create_gather},
      {"BlockedCombine", inputs, {{type}}, create_combine}};
}

}  // namespace halfbox::ort
