// The operators on blocked features, [batch, blocks, height, width, 16] in fp32. They appear only
// in a Detector's own graph, so no stored model depends on them.
#include <memory>
#include <mutex>

#include "kernels/conv/conv.h"
#include "ort/ops/domain.h"

namespace halfbox::ort {
namespace {

// Some of one input's channels, from the start of a block.
struct Segment {
  size_t first_block, channels;
};

// Features that are joined from a segment of each of several inputs.
class Features {
 public:
  Features(const Attributes& attributes, const char* name, size_t first_input)
      : first_input_(first_input) {
    const std::vector<int64_t> numbers = attributes.integers(name);
    constexpr int64_t kMost = 1 << 20;
    require(numbers.size() % 2 == 0, name,
            " must have a first block and a channel count for each input");
    for (size_t i = 0; i < numbers.size(); i += 2) {
      require(numbers[i] >= 0 && numbers[i] < kMost && numbers[i + 1] > 0 && numbers[i + 1] < kMost,
              name, " is out of range");
      segments_.push_back({static_cast<size_t>(numbers[i]), static_cast<size_t>(numbers[i + 1])});
      for (int64_t left = numbers[i + 1]; left > 0; left -= kBlock)
        block_channels_.push_back(std::min<size_t>(left, kBlock));
    }
  }

  size_t end_input() const { return first_input_ + segments_.size(); }
  const std::vector<size_t>& block_channels() const { return block_channels_; }

  // One for each image.
  std::vector<NchwcView> read(const Call& call) const {
    std::vector<NchwcView> images;
    for (size_t i = 0; i < segments_.size(); ++i) {
      const TensorView tensor = call.input(first_input_ + i);
      const Shape& shape = tensor.shape;
      const Segment& segment = segments_[i];
      const size_t end = segment.first_block + blocks_for(segment.channels);
      require(shape.size() == 5 && shape[4] == kBlock && tensor.count() > 0 &&
                  end <= static_cast<size_t>(shape[1]),
              "the shape ", shape, " does not hold the blocks up to ", end);
      const Extent extent{static_cast<size_t>(shape[2]), static_cast<size_t>(shape[3])};
      if (i == 0) images.assign(shape[0], {{}, extent});
      require_alike(images, shape[0], extent);
      for (size_t image = 0; image < images.size(); ++image) {
        for (size_t block = segment.first_block; block < end; ++block) {
          const size_t offset = (image * shape[1] + block) * extent.pixels() * kBlock;
          images[image].blocks.push_back(static_cast<const float*>(tensor.data) + offset);
        }
      }
    }
    return images;
  }

  static void require_alike(const std::vector<NchwcView>& images, size_t batch, Extent extent) {
    const Extent first = images[0].extent;
    require(images.size() == batch && first.height == extent.height && first.width == extent.width,
            "features of ", first.width, " × ", first.height, " and ", extent.width, " × ",
            extent.height, " cannot be joined or added");
  }

 private:
  size_t first_input_;
  std::vector<Segment> segments_;
  std::vector<size_t> block_channels_;
};

Features required_features(const Attributes& attributes) {
  Features features(attributes, "segments", 0);
  require(!features.block_channels().empty(), "segments must not be empty");
  return features;
}

struct NchwcOutput {
  NchwcOutput(const Call& call, size_t batch, size_t blocks, Extent extent)
      : image_size(blocks * extent.pixels() * kBlock) {
    Shape shape;
    for (const size_t length : {batch, blocks, extent.height, extent.width, kBlock})
      shape.push_back(static_cast<int64_t>(length));
    values = static_cast<float*>(call.output(0, shape).data);
  }

  float* of(size_t image) const { return values + image * image_size; }

  size_t image_size;
  float* values = nullptr;
};

Window read_window(const Attributes& attributes) {
  return {attributes.integer("side", 1), attributes.integer("stride", 1),
          attributes.integer("padding", 0)};
}

std::vector<ConvInput> read_nchw(const TensorView& tensor) {
  const Shape& shape = tensor.shape;
  require(shape.size() == 4 && tensor.count() > 0,
          "expected [batch, channels, height, width]; received ", shape);
  std::vector<ConvInput> images(shape[0]);
  for (size_t i = 0; i < images.size(); ++i) {
    images[i].extent = {static_cast<size_t>(shape[2]), static_cast<size_t>(shape[3])};
    images[i].nchw = tensor.floats() + i * (tensor.count() / images.size());
  }
  return images;
}

class ConvKernel {
 public:
  enum Input : size_t { kWeights, kBias, kFirstFeatures };

  explicit ConvKernel(const Attributes& attributes)
      : features_(attributes, "segments", kFirstFeatures),
        residual_(attributes, "residual_segments", features_.end_input()),
        window_(read_window(attributes)),
        activation_(Activation::parse(attributes.text("activation", "none"),
                                      attributes.number("slope", 0))),
        depthwise_(attributes.flag("depthwise")) {}

  void operator()(const Call& call) {
    // The weights are constants, so the first run arranges them for all.
    std::call_once(arranged_, [&] {
      const auto bias = call.optional_input(kBias);
      conv_.emplace(call.input(kWeights).float_tensor(),
                    bias ? std::optional(bias->float_tensor()) : std::nullopt,
                    features_.block_channels(), depthwise_, window_, activation_);
    });
    const Conv& conv = conv_.value();
    const std::vector<ConvInput> images = read_inputs(call, conv);
    const Extent extent = window_.output(images[0].extent);
    std::vector<NchwcView> residual = residual_.read(call);
    if (!residual.empty()) {
      Features::require_alike(residual, images.size(), extent);
      require(residual[0].blocks.size() == conv.output_blocks, "the residual has other channels");
    }
    residual.resize(images.size());
    const NchwcOutput output(call, images.size(), conv.output_blocks, extent);
    for (size_t i = 0; i < images.size(); ++i)
      conv.run(call.kernel_context(), images[i], {output.of(i), residual[i].blocks});
  }

 private:
  std::vector<ConvInput> read_inputs(const Call& call, const Conv& conv) const {
    if (conv.method == Conv::kFromPlanes) {
      const TensorView nchw = call.input(kFirstFeatures);
      std::vector<ConvInput> images = read_nchw(nchw);
      require(static_cast<size_t>(nchw.shape[1]) == conv.inputs, "the weights do not fit ",
              nchw.shape);
      return images;
    }
    std::vector<ConvInput> images;
    for (NchwcView& image : features_.read(call)) images.push_back({std::move(image), {}});
    return images;
  }

  Features features_, residual_;
  Window window_;
  Activation activation_;
  bool depthwise_;
  std::once_flag arranged_;
  std::optional<Conv> conv_;
};

Kernel create_conv(const Attributes& attributes) {
  return [kernel = std::make_shared<ConvKernel>(attributes)](const Call& call) { (*kernel)(call); };
}

Kernel create_to_nchwc(const Attributes&) {
  return [](const Call& call) {
    const TensorView nchw = call.input(0);
    const std::vector<ConvInput> images = read_nchw(nchw);
    const auto channels = static_cast<size_t>(nchw.shape[1]);
    const Extent extent = images[0].extent;
    const NchwcOutput output(call, images.size(), blocks_for(channels), extent);
    for (size_t i = 0; i < images.size(); ++i) {
      to_nchwc(call.kernel_context(), images[i].nchw, channels, extent.pixels(), output.of(i));
    }
  };
}

Kernel create_to_nchw(const Attributes& attributes) {
  return [features = required_features(attributes)](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    Shape shape = call.input(0).shape;
    shape.pop_back();
    shape[1] = 0;
    for (const size_t channels : features.block_channels())
      shape[1] += static_cast<int64_t>(channels);
    for (const size_t port : {0, 1}) {
      const auto output = call.optional_output(port, shape);
      for (size_t i = 0; output && i < images.size(); ++i) {
        to_nchw(call.kernel_context(), images[i], features.block_channels(),
                output->floats() + i * (output->count() / images.size()));
      }
    }
  };
}

Kernel create_max_pool(const Attributes& attributes) {
  const Window window = read_window(attributes);
  require(window.stride == 1, "the stride must be 1");
  return [window, features = required_features(attributes)](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    const NchwcOutput output(call, images.size(), images[0].blocks.size(),
                             window.output(images[0].extent));
    for (size_t i = 0; i < images.size(); ++i)
      max_pool(call.kernel_context(), images[i], window, output.of(i));
  };
}

Kernel create_double(const Attributes& attributes) {
  return [features = required_features(attributes)](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    const Extent from = images[0].extent;
    const NchwcOutput output(call, images.size(), images[0].blocks.size(),
                             {2 * from.height, 2 * from.width});
    for (size_t i = 0; i < images.size(); ++i)
      double_size(call.kernel_context(), images[i], output.of(i));
  };
}

}  // namespace

std::vector<Signature> blocked_signatures() {
  const Parameter features{kFloat32, kVariadic};
  std::vector<Signature> signatures{
      {"ToPlanes", {features}, {{kFloat32, kOptional}, {kFloat16, kOptional}}, create_to_nchw},
      {"BlockedMaxPool", {features}, {{kFloat32}}, create_max_pool},
      {"BlockedDouble", {features}, {{kFloat32}}, create_double}};
  for (const ElementType type : {kFloat32, kFloat16}) {
    signatures.push_back({"ToBlocks", {{type}}, {{kFloat32}}, create_to_nchwc});
    signatures.push_back(
        {"FirstConv", {{type}, {type, kOptional}, {type}}, {{kFloat32}}, create_conv});
    signatures.push_back(
        {"BlockedConv", {{type}, {type, kOptional}, features}, {{kFloat32}}, create_conv});
  }
  return signatures;
}

}  // namespace halfbox::ort
