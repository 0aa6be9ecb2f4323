// Requantise goes between bytes and fp32, and LookUp from bytes to bytes. Both stay in NCHWc.
#include "kernels/conv/between_int8.h"
#include "ort/ops/private/features.h"

namespace halfbox::ort {
namespace {

template <bool kReadsBytes>
Kernel create_requantise(const Attributes& attributes) {
  const Features features(attributes, "segments", 0);
  const Features residual(attributes, "residual_segments", features.end_input());
  require(!features.empty(), "segments must not be empty");
  require_input_count(attributes, residual.end_input());
  Requantising how{read_requantisation(attributes),
                   {},
                   read_activation(attributes),
                   attributes.flag("residual_first")};
  require(how.residual.has_value() == (kReadsBytes && !residual.empty()),
          "a residual in bytes, and no other, has a quantisation");
  if (kReadsBytes) {
    const auto scales = features.by_block(attributes.numbers("scales"), "scales");
    const auto zeros = features.by_block(attributes.integers("zeros"), "zeros");
    for (size_t i = 0; i < scales.size(); ++i) how.input.emplace_back(scales[i], zeros[i]);
  }
  return [=](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    const auto [blocks, extent] = std::pair(images[0].blocks.size(), images[0].extent);
    const auto added = residual.read_residual(call, images.size(), blocks, extent);
    const NchwcOutput output(call, images.size(), blocks, extent, output_index(how));
    for (size_t i = 0; i < images.size(); ++i)
      requantise(call.kernel_context(), images[i], how, {output.of(i), added[i].blocks});
  };
}

Kernel create_look_up(const Attributes& attributes) {
  const Features features = required_features(attributes);
  return [=, tables = features.by_block(read_tables(attributes), "tables")](const Call& call) {
    const std::vector<NchwcView> images = features.read(call);
    const NchwcOutput output(call, images.size(), tables.size(), images[0].extent);
    for (size_t i = 0; i < images.size(); ++i)
      look_up(call.kernel_context(), images[i], tables, output.bytes_of(i));
  };
}

}  // namespace

std::vector<Signature> byte_signatures() {
  return {{"Requantise",
           {{kUint8, kVariadic}},
           kBytesOrFloats,
           create_requantise</*kReadsBytes=*/true>},
          {"Requantise",
           {{kFloat32, kVariadic}},
           kBytesOrFloats,
           create_requantise</*kReadsBytes=*/false>},
          {"LookUp", {{kUint8, kVariadic}}, {{kUint8}}, create_look_up}};
}

}  // namespace halfbox::ort
