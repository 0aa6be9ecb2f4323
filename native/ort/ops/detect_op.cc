#include "kernels/detect/detect.h"
#include "kernels/detect/mapping.h"
#include "kernels/names.h"
#include "ort/ops/domain.h"

namespace halfbox::ort {
namespace {

enum Input : size_t {
  kScoreThreshold,
  kIouThreshold,
  kMaxDetections,
  kModes,
  kClasses,
  kPictureShape,
  kCanvasShape,
  kMapping,
  kClip,
  kFirstHead,
};

enum Output : size_t { kClassIds, kScores, kBoxes, kHalfScores, kHalfBoxes };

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
  return {static_cast<float>(shape[shape.size() - 2]), static_cast<float>(shape.back())};
}

using Fit = Mapping (*)(Size picture, Size canvas);

// In the order in which they apply.
std::vector<Mapping> read_mappings(const Call& call, Fit fit) {
  std::vector<Mapping> mappings;
  if (call.optional_input(kPictureShape)) {
    mappings.push_back(fit(read_size(call, kPictureShape, "picture_shape"),
                           read_size(call, kCanvasShape, "canvas_shape")));
  }
  if (const auto given = call.values<float>(kMapping, 4, "mapping")) {
    mappings.push_back({(*given)[0], (*given)[1], (*given)[2], (*given)[3]});
  }
  return mappings;
}

Size picture_pixel(const std::vector<Mapping>& mappings) {
  Size size{1, 1};
  for (const Mapping& mapping : mappings) {
    size = {size.height * mapping.y_scale, size.width * mapping.x_scale};
  }
  return size;
}

void map_to_picture(const Call& call, const std::vector<Mapping>& mappings,
                    std::vector<Detection>& detections) {
  for (const Mapping& mapping : mappings) {
    for (Detection& detection : detections) detection.box = mapping.apply(detection.box);
  }
  if (const auto given = call.values<float>(kClip, 2, "clip")) {
    const Size size{(*given)[0], (*given)[1]};
    for (Detection& detection : detections) detection.box = clip(detection.box, size);
  }
}

void write_outputs(const Call& call, const std::vector<Detection>& detections) {
  const auto count = static_cast<int64_t>(detections.size());
  auto* class_ids = static_cast<int64_t*>(call.output(kClassIds, {count}).data);
  for (const Detection& detection : detections) *class_ids++ = detection.class_id;
  for (const Output port : {kScores, kHalfScores}) {
    const auto scores = call.optional_output(port, {count});
    if (!scores) continue;
    for (size_t i = 0; i < detections.size(); ++i) scores->floats().set(i, detections[i].score);
  }
  for (const Output port : {kBoxes, kHalfBoxes}) {
    const auto boxes = call.optional_output(port, {count, 4});
    if (!boxes) continue;
    size_t written = 0;
    for (const Detection& detection : detections) {
      const Box& box = detection.box;
      for (const float edge : {box.x1, box.y1, box.x2, box.y2})
        boxes->floats().set(written++, edge);
    }
  }
}

HeadFormat read_format(const Attributes& attributes) {
  const Layout layout = parse_layout(attributes.text("layout", ""));
  const char* usual_boxes = layout == Layout::kBoxes ? "corners" : "centres";
  return {layout,
          attributes.flag("objectness"),
          attributes.numbers("strides"),
          attributes.numbers("anchors"),
          attributes.integer("batch_index", 0),
          parse_box_format(attributes.text("box_format", usual_boxes))};
}

Kernel create_kernel(const Attributes& attributes) {
  const Fit fit =
      parse_name<Fit>("the fit", attributes.text("fit", "centred"),
                      {{"centred", Mapping::centred}, {"stretched", Mapping::stretched}});
  return
      [fit, given_format = read_format(attributes), inclusive = attributes.flag("inclusive_edges"),
       max_candidates = attributes.integer("max_candidates", 0)](const Call& call) {
        std::vector<FloatTensor> heads;
        for (size_t i = kFirstHead; i < call.input_count(); ++i) {
          heads.push_back(call.input(i).float_tensor());
        }
        HeadFormat format = given_format;
        if (format.box_format == BoxFormat::kCells) {
          format.canvas = read_size(call, kCanvasShape, "canvas_shape");
        }
        const std::vector<Mapping> mappings = read_mappings(call, fit);
        Selection selection = read_selection(call);
        selection.max_candidates = max_candidates;
        if (inclusive) selection.growth = picture_pixel(mappings);
        auto detections = detect(call.kernel_context(), heads, format, selection);
        map_to_picture(call, mappings, detections);
        write_outputs(call, detections);
      };
}

}  // namespace

// The runtime picks a kernel by input types alone, so each output type has a port of its own.
Signature detect_signature(ElementType heads) {
  return {"Detect",
          {{kFloat32},
           {kFloat32},
           {kInt64},
           {kInt64, kOptional},
           {kInt64, kOptional},
           {kInt64, kOptional},
           {kInt64, kOptional},
           {kFloat32, kOptional},
           {kFloat32, kOptional},
           {heads, kVariadic}},
          {{kInt64},
           {kFloat32, kOptional},
           {kFloat32, kOptional},
           {kFloat16, kOptional},
           {kFloat16, kOptional}},
          create_kernel};
}

}  // namespace halfbox::ort
