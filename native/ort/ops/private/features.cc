#include "ort/ops/private/features.h"

namespace halfbox::ort {

Features::Features(const Attributes& attributes, const char* name, size_t first_input)
    : first_input_(first_input) {
  const std::vector<int64_t> numbers = attributes.integers(name);
  constexpr int64_t kMost = 1 << 20;
  require(numbers.size() % 2 == 0, name,
          " must have a first block and a channel count for each input");
  for (size_t i = 0; i < numbers.size(); i += 2) {
    require(numbers[i] >= 0 && numbers[i] < kMost && numbers[i + 1] > 0 && numbers[i + 1] < kMost,
            name, " is out of range");
    require(block_channels_.size() * kBlock < kMost, name, " has too many channels");
    segments_.push_back({static_cast<size_t>(numbers[i]), static_cast<size_t>(numbers[i + 1])});
    const std::vector<size_t> blocks = filled_blocks(segments_.back().channels);
    block_channels_.insert(block_channels_.end(), blocks.begin(), blocks.end());
  }
}

std::vector<NchwcView> Features::read(const Call& call) const {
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
    if (i == 0) images.assign(shape[0], {{}, tensor.floats().type, extent});
    require_alike(images, shape[0], extent);
    for (size_t image = 0; image < images.size(); ++image) {
      for (size_t block = segment.first_block; block < end; ++block) {
        const size_t offset = (image * shape[1] + block) * extent.pixels() * kBlock;
        images[image].blocks.push_back(static_cast<const char*>(tensor.data) +
                                       byte_count(tensor.type, offset));
      }
    }
  }
  return images;
}

std::vector<NchwcView> Features::read_residual(const Call& call, size_t batch, size_t blocks,
                                               Extent extent) const {
  if (empty()) return std::vector<NchwcView>(batch);
  std::vector<NchwcView> images = read(call);
  require_alike(images, batch, extent);
  require(images[0].blocks.size() == blocks, "the residual has other channels");
  return images;
}

Features required_features(const Attributes& attributes) {
  Features features(attributes, "segments", 0);
  require(!features.empty(), "segments must not be empty");
  require_input_count(attributes, features.end_input());
  return features;
}

void require_input_count(const Attributes& attributes, size_t count) {
  require(attributes.input_count() == count, "the segments call for ", count, " inputs; received ",
          attributes.input_count());
}

void require_alike(const std::vector<NchwcView>& images, size_t batch, Extent extent) {
  const Extent first = images[0].extent;
  require(images.size() == batch && first.height == extent.height && first.width == extent.width,
          "features of ", first.width, " × ", first.height, " and ", extent.width, " × ",
          extent.height, " cannot be joined or added");
}

NchwInput::NchwInput(const TensorView& tensor) {
  const Shape& shape = tensor.shape;
  require(shape.size() == 4 && tensor.count() > 0,
          "expected [batch, channels, height, width]; received ", shape);
  values = tensor.floats();
  batch = static_cast<size_t>(shape[0]);
  image_bytes = byte_count(tensor.type, tensor.count() / batch);
  channels = static_cast<size_t>(shape[1]);
  extent = {static_cast<size_t>(shape[2]), static_cast<size_t>(shape[3])};
}

NchwcOutput::NchwcOutput(const Call& call, size_t batch, size_t blocks, Extent extent,
                         size_t index) {
  Shape shape;
  for (const size_t length : {batch, blocks, extent.height, extent.width, kBlock})
    shape.push_back(static_cast<int64_t>(length));
  const TensorView tensor = call.output(index, shape);
  values = tensor.floats();
  image_bytes = byte_count(tensor.type, tensor.count() / batch);
}

std::optional<Quantisation> read_quantisation(const Attributes& attributes,
                                              const std::string& name) {
  const float scale = attributes.number((name + "_scale").c_str(), 0);
  if (scale == 0) return std::nullopt;
  return Quantisation(scale, attributes.integer((name + "_zero").c_str(), 0));
}

std::vector<ByteTable> read_tables(const Attributes& attributes) {
  const std::vector<int64_t> values = attributes.integers("tables");
  require(values.size() % 256 == 0, "a table must have 256 values");
  std::vector<ByteTable> tables(values.size() / 256);
  for (size_t i = 0; i < values.size(); ++i)
    tables[i / 256][i % 256] = static_cast<uint8_t>(values[i]);
  return tables;
}

Requantisation read_requantisation(const Attributes& attributes) {
  const std::vector<ByteTable> tables = read_tables(attributes);
  require(tables.size() <= 1, "there can be only one table");
  return {read_quantisation(attributes, "residual"), read_quantisation(attributes, "output"),
          tables.empty() ? std::nullopt : std::optional(tables[0])};
}

Activation read_activation(const Attributes& attributes, const std::string& prefix) {
  return Activation::parse(attributes.text((prefix + "activation").c_str(), "none"),
                           attributes.number((prefix + "alpha").c_str(), 0),
                           attributes.number((prefix + "beta").c_str(), 0));
}

std::optional<FloatTensor> read_bias(const Call& call, size_t input) {
  const auto given = call.optional_input(input);
  return given ? std::optional(given->float_tensor()) : std::nullopt;
}

Window read_window(const Attributes& attributes) {
  const int64_t padding = attributes.integer("padding", 0);
  return {attributes.integer("side", 1), attributes.integer("stride", 1), padding,
          attributes.integer("end_padding", padding), attributes.integer("dilation", 1)};
}

}  // namespace halfbox::ort
