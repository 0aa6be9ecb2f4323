// What the private operators share. Their features are NCHWc, [batch, blocks, height, width, 16] in
// fp32, fp16 or bytes. They appear only inside a session, so no stored model depends on them.
#pragma once

#include <vector>

#include "kernels/conv/spec.h"
#include "ort/ops/domain.h"

namespace halfbox::ort {

// Features that are joined from a segment of each of several inputs.
class Features {
 public:
  Features(const Attributes& attributes, const char* name, size_t first_input);

  bool empty() const { return segments_.empty(); }
  size_t end_input() const { return first_input_ + segments_.size(); }
  const std::vector<size_t>& block_channels() const { return block_channels_; }

  // Repeats each segment's value for all of its blocks.
  template <class T>
  std::vector<T> by_block(const std::vector<T>& values, const char* name) const {
    require(values.size() == segments_.size(), "each segment needs one of the ", name);
    std::vector<T> repeated;
    for (size_t i = 0; i < values.size(); ++i)
      repeated.insert(repeated.end(), blocks_for(segments_[i].channels), values[i]);
    return repeated;
  }

  // One for each image.
  std::vector<NchwcView> read(const Call& call) const;
  // As the residual of such an output. Without segments, each image's is empty.
  std::vector<NchwcView> read_residual(const Call& call, size_t batch, size_t blocks,
                                       Extent extent) const;

 private:
  // Some of one input's channels, from the start of a block.
  struct Segment {
    size_t first_block, channels;
  };

  size_t first_input_;
  std::vector<Segment> segments_;
  std::vector<size_t> block_channels_;
};

// For an operator that has no other inputs.
Features required_features(const Attributes& attributes);
void require_input_count(const Attributes& attributes, size_t count);
void require_alike(const std::vector<NchwcView>& images, size_t batch, Extent extent);

// A checked [batch, channels, height, width].
struct NchwInput {
  explicit NchwInput(const TensorView& tensor);

  Floats of(size_t image) const {
    return {static_cast<const char*>(values.data) + image * image_bytes, values.type};
  }

  Floats values;
  size_t image_bytes = 0;
  size_t batch = 0, channels = 0;
  Extent extent{};
};

struct NchwcOutput {
  NchwcOutput(const Call& call, size_t batch, size_t blocks, Extent extent, size_t index = 0);

  uint8_t* bytes_of(size_t image) const {
    return static_cast<uint8_t*>(values.data) + image * image_bytes;
  }
  MutableFloats of(size_t image) const { return {bytes_of(image), values.type}; }

  size_t image_bytes = 0;
  MutableFloats values;
};

// An operator that rounds has these two outputs. Its attributes say which one it writes.
inline const std::vector<Parameter> kBytesOrFloats{{kUint8, kOptional}, {kFloat32, kOptional}};
inline size_t output_index(const Requantisation& how) { return how.output ? 0 : 1; }

// From the attributes NAME_scale and NAME_zero, if the first is there.
std::optional<Quantisation> read_quantisation(const Attributes& attributes,
                                              const std::string& name);
// The attribute holds 256 values for each.
std::vector<ByteTable> read_tables(const Attributes& attributes);
Requantisation read_requantisation(const Attributes& attributes);
Activation read_activation(const Attributes& attributes, const std::string& prefix = "");
std::optional<FloatTensor> read_bias(const Call& call, size_t input);
Window read_window(const Attributes& attributes);

}  // namespace halfbox::ort
