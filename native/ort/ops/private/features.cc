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
    for (int64_t left = numbers[i + 1]; left > 0; left -= kBlock)
      block_channels_.push_back(std::min<size_t>(left, kBlock));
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
        images[image].blocks.push_back((tensor.floats() + offset).data);
      }
    }
  }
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
  channels = static_cast<size_t>(shape[1]);
  extent = {static_cast<size_t>(shape[2]), static_cast<size_t>(shape[3])};
}

NchwcOutput::NchwcOutput(const Call& call, size_t batch, size_t blocks, Extent extent)
    : image_size(blocks * extent.pixels() * kBlock) {
  Shape shape;
  for (const size_t length : {batch, blocks, extent.height, extent.width, kBlock})
    shape.push_back(static_cast<int64_t>(length));
  values = call.output(0, shape).floats();
}

Window read_window(const Attributes& attributes) {
  const int64_t padding = attributes.integer("padding", 0);
  return {attributes.integer("side", 1), attributes.integer("stride", 1), padding,
          attributes.integer("end_padding", padding), attributes.integer("dilation", 1)};
}

}  // namespace halfbox::ort
