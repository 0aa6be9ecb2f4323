// Detect for a head that leaves its decoding to the caller. lib/tasks/levels-node.ts writes it.
#include <cmath>

#include "base/names.h"
#include "ort/ops/public/detect_op.h"

namespace halfbox::ort {
namespace {

float finite_number(const Attributes& attributes, const std::string& name, float fallback) {
  const float value = attributes.number(name.c_str(), fallback);
  require(std::isfinite(value), "the attribute ", name, " must be finite; received ", value);
  return value;
}

// A part's attributes start with its name.
Part read_part(const Attributes& attributes, const std::string& name) {
  const auto integer = [&](const char* field, int64_t fallback) {
    return attributes.integer((name + field).c_str(), fallback);
  };
  const int64_t anchor_step = integer("_anchor_step", -1);
  return {
      attributes.integers((name + "_heads").c_str()),
      parse_name<Order>("the order", attributes.text((name + "_order").c_str(), "nchw"),
                        {{"nchw", Order::kNchw}, {"nhwc", Order::kNhwc}, {"nahwc", Order::kNahwc}}),
      integer("_start", 0),
      integer("_count", 0),
      anchor_step < 0 ? std::nullopt : std::optional(anchor_step),
      attributes.flag((name + "_logits").c_str()),
      finite_number(attributes, name + "_power", 1)};
}

KeypointFormat read_keypoints(const Attributes& attributes) {
  using Unit = KeypointFormat::Unit;
  return {read_part(attributes, "keypoints"), attributes.flag("keypoints_have_scores"),
          parse_name<Unit>(
              "the unit", attributes.text("keypoints_unit", "pixel"),
              {{"pixel", Unit::kPixel}, {"stride", Unit::kStride}, {"anchor", Unit::kAnchor}}),
          finite_number(attributes, "keypoints_scale", 1),
          finite_number(attributes, "keypoints_cell_offset", 0)};
}

LevelsFormat read_levels(const Attributes& attributes) {
  LevelsFormat levels;
  levels.anchor_counts = attributes.integers("anchor_counts");
  levels.cell_offsets = finite_numbers(attributes, "cell_offsets");
  levels.variances = {finite_number(attributes, "centre_variance", 1),
                      finite_number(attributes, "size_variance", 1)};
  levels.boxes = read_part(attributes, "boxes");
  levels.scores = read_part(attributes, "scores");
  if (attributes.integer("objectness_count", 0) != 0)
    levels.objectness = read_part(attributes, "objectness");
  if (attributes.integer("keypoints_count", 0) != 0) levels.keypoints = read_keypoints(attributes);
  levels.first_class_id = attributes.integer("first_class_id", 0);
  return levels;
}

Kernel create_kernel(const Attributes& attributes) {
  HeadFormat format;
  format.layout = Layout::kLevels;
  format.strides = finite_numbers(attributes, "strides");
  format.anchors = finite_numbers(attributes, "anchors");
  format.batch_index = attributes.integer("batch_index", 0);
  format.box_format = parse_name<BoxFormat>("the box format", attributes.text("box_format", ""),
                                            {{"centres", BoxFormat::kCentres},
                                             {"corners", BoxFormat::kCorners},
                                             {"cells", BoxFormat::kCells},
                                             {"anchors", BoxFormat::kAnchors},
                                             {"log-anchors", BoxFormat::kLogAnchors},
                                             {"priors", BoxFormat::kPriors},
                                             {"distances", BoxFormat::kDistances},
                                             {"offsets", BoxFormat::kOffsets},
                                             {"fractions", BoxFormat::kFractions}});
  format.levels = read_levels(attributes);
  return detect_kernel(attributes, format,
                       parse_name<Blend>("the blend", attributes.text("blend", "none"),
                                         {{"none", Blend::kNone},
                                          {"suppressed", Blend::kSuppressed},
                                          {"overlapping", Blend::kOverlapping}}));
}

}  // namespace

Signature detect_levels_signature(ElementType heads) {
  Signature signature = detect_signature(heads);
  signature.name = "DetectLevels";
  signature.outputs.push_back({kFloat32, kOptional});
  signature.create_kernel = create_kernel;
  return signature;
}

}  // namespace halfbox::ort
