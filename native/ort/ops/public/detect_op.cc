#include "ort/ops/public/detect_op.h"

#include <cmath>

#include "base/names.h"
#include "kernels/detect/detect.h"
#include "kernels/detect/mapping.h"

namespace halfbox::ort {
namespace {

enum Input : size_t {
  kScoreThreshold,
  kIouThreshold,
  kMaxDetections,
  kModes,
  kClasses,
  kImageShape,
  kNetworkInputShape,
  kMapping,
  kClip,
};
static_assert(kFirstHeadInput == kClip + 1);

enum Output : size_t { kClassIds, kScores, kBoxes, kHalfScores, kHalfBoxes, kExtras };

Selection read_selection(const Call& call) {
  const auto modes = call.values<int64_t>(kModes, 2, "modes");
  return {call.scalar<float>(kScoreThreshold, "score_threshold").value_or(0),
          call.scalar<float>(kIouThreshold, "iou_threshold").value_or(0),
          call.scalar<int64_t>(kMaxDetections, "max_detections").value_or(0),
          modes && (*modes)[0] != 0,
          modes && (*modes)[1] != 0,
          call.values<int64_t>(kClasses).value_or(std::vector<int64_t>{})};
}

Size read_size(const Call& call, Input input, const char* name) {
  const auto shape = call.values<int64_t>(input).value_or(std::vector<int64_t>{});
  require(shape.size() >= 2, name, " must end in a height and a width");
  const int64_t height = shape[shape.size() - 2];
  const int64_t width = shape.back();
  require(height > 0 && width > 0, name, " must end in a height and a width above 0; received ",
          height, " and ", width);
  return {static_cast<float>(height), static_cast<float>(width)};
}

using Fit = Mapping (*)(Size image, Size network_input);

ToImage read_to_image(const Call& call, Fit fit) {
  ToImage to_image;
  if (call.optional_input(kImageShape)) {
    to_image.mappings[0] = fit(read_size(call, kImageShape, "picture_shape"),
                               read_size(call, kNetworkInputShape, "canvas_shape"));
  }
  if (const auto given = call.values<float>(kMapping, 4, "mapping")) {
    to_image.mappings[1] = {(*given)[0], (*given)[1], (*given)[2], (*given)[3]};
  }
  if (const auto given = call.values<float>(kClip, 2, "clip")) {
    to_image.clips = true;
    to_image.image = {(*given)[0], (*given)[1]};
  }
  return to_image;
}

DetectionArrays allocate_outputs(const Call& call, int64_t count, int64_t extras) {
  const auto floats = [&](Output index, const Shape& shape) {
    const auto output = call.optional_output(index, shape);
    return output ? output->floats() : MutableFloats{};
  };
  return {static_cast<int64_t*>(call.output(kClassIds, {count}).data),
          floats(kScores, {count}),
          floats(kHalfScores, {count}),
          floats(kBoxes, {count, 4}),
          floats(kHalfBoxes, {count, 4}),
          static_cast<float*>(floats(kExtras, {count, extras}).data)};
}

Layout parse_layout(const std::string& name) {
  return parse_name<Layout>("the layout", name,
                            {{"anchors", Layout::kAnchors},
                             {"rows", Layout::kRows},
                             {"columns", Layout::kColumns},
                             {"boxes", Layout::kBoxes},
                             {"distances", Layout::kDistances}});
}

BoxFormat parse_box_format(const std::string& name) {
  return parse_name<BoxFormat>("the box format", name,
                               {{"centres", BoxFormat::kCentres},
                                {"corners", BoxFormat::kCorners},
                                {"cells", BoxFormat::kCells}});
}

Kernel create_kernel(const Attributes& attributes) {
  return detect_kernel(attributes, read_head_format(attributes), Blend::kNone);
}

}  // namespace

HeadFormat read_head_format(const Attributes& attributes) {
  const Layout layout = parse_layout(attributes.text("layout", ""));
  const char* usual_boxes = layout == Layout::kBoxes ? "corners" : "centres";
  return {layout,
          attributes.flag("objectness"),
          finite_numbers(attributes, "strides"),
          finite_numbers(attributes, "anchors"),
          attributes.integer("batch_index", 0),
          parse_box_format(attributes.text("box_format", usual_boxes))};
}

std::vector<float> finite_numbers(const Attributes& attributes, const char* name) {
  std::vector<float> values = attributes.numbers(name);
  for (const float value : values)
    require(std::isfinite(value), "the attribute ", name, " must be finite; received ", value);
  return values;
}

Kernel detect_kernel(const Attributes& attributes, const HeadFormat& format, Blend blend,
                     const ReadHeads& read_heads) {
  const Fit fit =
      parse_name<Fit>("the fit", attributes.text("fit", "centred"),
                      {{"centred", Mapping::centred}, {"stretched", Mapping::stretched}});
  return [fit, format, blend, read_heads, inclusive = attributes.flag("inclusive_edges"),
          max_candidates = attributes.integer("max_candidates", 0)](const Call& call) {
    DetectRequest request{{}, format, read_selection(call), read_to_image(call, fit)};
    const auto memory = read_heads ? read_heads(call, request) : std::vector<std::vector<float>>();
    for (size_t i = kFirstHeadInput; !read_heads && i < call.input_count(); ++i) {
      request.heads.push_back(call.input(i).float_tensor());
    }
    if (format.box_format == BoxFormat::kCells || format.layout == Layout::kLevels) {
      request.format.network_input = read_size(call, kNetworkInputShape, "canvas_shape");
      const auto shape = call.values<int64_t>(kNetworkInputShape);
      if (shape && shape->size() == 4) request.format.levels.batch = shape->front();
    }
    request.selection.max_candidates = max_candidates;
    request.selection.blend = blend;
    if (inclusive) request.selection.growth = request.to_image.pixel();
    call.kernels()->detect(request, [&](size_t count) {
      return allocate_outputs(call, static_cast<int64_t>(count),
                              static_cast<int64_t>(format.extras_written()));
    });
  };
}

// The runtime picks a kernel by input types alone, so each type has an output of its own.
Signature detect_signature(ElementType heads) {
  return {"Detect",
          {setting(kFloat32, kRequired),
           setting(kFloat32, kRequired),
           setting(kInt64, kRequired),
           setting(kInt64),
           setting(kInt64),
           setting(kInt64),
           setting(kInt64),
           setting(kFloat32),
           setting(kFloat32),
           {heads, kVariadic}},
          {{kInt64},
           {kFloat32, kOptional},
           {kFloat32, kOptional},
           {kFloat16, kOptional},
           {kFloat16, kOptional}},
          create_kernel};
}

}  // namespace halfbox::ort
