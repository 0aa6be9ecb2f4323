#include "test/cuda/nodes.h"

#include "test/harness.h"

namespace halfbox::test {
namespace {

template <class T>
HostTensor list(ort::ElementType type, const std::vector<T>& values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
  return {type, {static_cast<int64_t>(values.size())}, {bytes, bytes + values.size() * sizeof(T)}};
}

HostTensor numbers(const std::vector<float>& values) { return list(ort::kFloat32, values); }
HostTensor integers(const std::vector<int64_t>& values) { return list(ort::kInt64, values); }

HostTensor noise(FloatType type, const Shape& shape, float low, float high) {
  Random random(static_cast<uint32_t>(element_count(shape)));
  const Buffer values(type, element_count(shape), [&](size_t) { return random.real(low, high); });
  const auto* bytes = static_cast<const uint8_t*>(values.read().data);
  return {type == FloatType::kFloat16 ? ort::kFloat16 : ort::kFloat32,
          shape,
          {bytes, bytes + values.count() * byte_size(type)}};
}

Node letterbox_node(FloatType type, const char* filter) {
  HostTensor pixels = noise(FloatType::kFloat32, {20, 30}, 1, 1e6F);
  pixels = list(ort::kUint8, pixels.bytes);
  return {"Letterbox",
          {{"mean", std::vector{1.0F, 2.0F, 3.0F}},
           {"std", std::vector{255.0F, 58.0F, 1.0F}},
           {"padding", 114.0F},
           {filter, int64_t{1}}},
          {pixels, integers({20, 30, 4, 120, 1}), integers({16, 16, 2, 0, 11, 16})},
          {type == FloatType::kFloat32, type == FloatType::kFloat16}};
}

Node rotated_node(FloatType type) {
  Node node = detect_node(type, 1);
  node.op = "DetectExtras";
  node.attributes = {{"layout", "rows"}, {"extras", "angle"}, {"extras_count", int64_t{1}}};
  node.inputs.pop_back();
  node.inputs.back() = noise(type, {1, 40, 8}, 0, 3);
  node.outputs.push_back(true);
  return node;
}

Node masks_node(FloatType type) {
  HostTensor boxes = numbers({1, 2, 25.5F, 9, 4, 4, 4, 8, 0, 0, 30, 20});
  boxes.shape = {3, 4};
  return {"Masks",
          {{"most_bytes", int64_t{1000}}},
          {integers({16, 16, 2, 0, 11, 16}), numbers({20, 30}), boxes,
           noise(FloatType::kFloat32, {3, 5}, -1, 1), noise(type, {1, 5, 4, 4}, -1, 1)}};
}

}  // namespace

Node nms_node(FloatType type, int64_t batches, int64_t classes, int64_t boxes) {
  return {"NonMaxSuppression",
          {},
          {noise(type, {batches, boxes, 4}, 0, 99), noise(type, {batches, classes, boxes}, 0, 1),
           integers({INT64_MAX}), numbers({0.45F}), numbers({0.25F})}};
}

Node detect_node(FloatType type, int64_t side) {
  return {
      "Detect",
      {{"layout", "anchors"},
       {"strides", std::vector{8.0F, 16.0F}},
       {"anchors", std::vector{10.0F, 13.0F, 30.0F, 61.0F}}},
      {numbers({0.25F}), numbers({0.45F}), integers({300}), integers({1, 0}), integers({2, 0}),
       integers({3, 90, 120}), integers({64, 64}), numbers({1, 2, 0.5F, 0.5F}), numbers({150, 200}),
       noise(type, {1, 8, 2 * side, 2 * side}, -4, 3), noise(type, {1, 8, side, side}, -4, 3)},
      {true, true, true, true, true}};
}

std::vector<Example> examples(FloatType type) {
  const HostTensor nchw = noise(type, {1, 3, 9, 12}, -5, 5);
  Node by_id = nms_node(type, 1, 1, 4);
  by_id.inputs[1] = noise(FloatType::kFloat32, {1, 1, 4}, 0.5F, 1);
  by_id.inputs[4].reset();
  by_id.inputs.emplace_back(integers({0, 1, 0, 1}));
  Node half_boxes = detect_node(type, 2);
  half_boxes.outputs = {true, false, false, false, true};
  return {{{"HardSigmoid", {{"alpha", 0.3F}}, {nchw}}, "d"},
          {{"HardSwish", {}, {nchw}}, "d"},
          {{"Resize", {{"mode", "linear"}}, {nchw, numbers({1, 2, 2.5F, 0.5F})}}, "dh"},
          {{"Resize", {}, {nchw, std::nullopt, integers({1, 3, 18, 24})}}, "d-h"},
          {nms_node(type, 2, 3, 50), "ddhhh"},
          {by_id, "ddhh-d"},
          {detect_node(type, 4), "hhhhhhhhhdd"},
          {half_boxes, "hhhhhhhhhdd"},
          {rotated_node(type), "hhhhhhhhhd"},
          {masks_node(type), "hhhdd"},
          {letterbox_node(type, "batch_axis"), "dhh"},
          {letterbox_node(type, "antialias"), "dhh"},
          {letterbox_node(type, "unrounded"), "dhh"}};
}

}  // namespace halfbox::test
