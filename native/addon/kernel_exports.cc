// The kernels as synchronous functions. Each takes its array views last, since reading any other
// argument could run a getter that detaches one.
#include "addon/kernel_exports.h"

#include "addon/convert.h"
#include "backends/dispatch.h"
#include "kernels/hard_sigmoid/hard_sigmoid.h"
#include "kernels/nms/nms.h"
#include "kernels/resize/resize.h"
#include "kernels/rotated/rotated.h"

namespace halfbox::addon {
namespace {

using Arguments = const Napi::CallbackInfo&;

Context calling_thread() { return {active_instruction_set().loops, nullptr}; }

// (boxes, scores, classIds | undefined, maxDetections, iouThreshold, scoreThreshold | undefined)
Napi::Value call_nms(Arguments args) {
  NmsOptions options{false, to_int64(args[3]), to_float32(args[4]), std::nullopt};
  if (!args[5].IsUndefined()) options.score_threshold = to_float32(args[5]);
  const ArrayView boxes(args[0]);
  const ArrayView scores(args[1]);
  require(boxes.length == 4 * scores.length, "boxes must hold 4 values for each of the ",
          scores.length, " scores; received ", boxes.length);
  const auto count = static_cast<int64_t>(scores.length);
  NmsInput input{{boxes.floats(), {1, count, 4}}, {scores.floats(), {1, 1, count}}, std::nullopt};

  std::vector<int64_t> class_ids;
  if (!args[2].IsUndefined()) {
    const ArrayView ids(args[2]);
    require(ids.type == napi_int32_array, "classIds must be an Int32Array");
    const auto* first = static_cast<const int32_t*>(ids.data);
    class_ids.assign(first, first + ids.length);
    input.class_ids = ClassIds{class_ids.data(), class_ids.size()};
  }

  const std::vector<NmsRow> rows = nms(calling_thread(), input, options);
  auto kept = Napi::Int32Array::New(args.Env(), rows.size());
  for (size_t i = 0; i < rows.size(); ++i) kept[i] = static_cast<int32_t>(rows[i][2]);
  return kept;
}

// The same arguments, with five values for each box.
Napi::Value call_rotated_nms(Arguments args) {
  const int64_t limit = to_int64(args[3]);
  const float iou_threshold = to_float32(args[4]);
  const bool keeps_all = args[5].IsUndefined();
  const float score_threshold = keeps_all ? 0 : to_float32(args[5]);
  const ArrayView boxes(args[0]);
  const ArrayView scores(args[1]);
  require(boxes.length == RotatedBox::kValues * scores.length,
          "boxes must hold 5 values for each of the ", scores.length, " scores; received ",
          boxes.length);
  require(scores.length <= kMaxAxisLength, "there are too many boxes");
  const int32_t* class_ids = nullptr;
  if (!args[2].IsUndefined()) {
    const ArrayView ids(args[2]);
    require(ids.type == napi_int32_array && ids.length == scores.length,
            "classIds must be an Int32Array with one id for each of the ", scores.length,
            " scores");
    class_ids = static_cast<const int32_t*>(ids.data);
  }

  const Floats all_boxes = boxes.floats();
  const Floats all_scores = scores.floats();
  std::vector<RotatedCandidate> candidates;
  std::vector<int32_t> indices;
  for (size_t i = 0; i < scores.length; ++i) {
    if (!keeps_all && !(all_scores[i] > score_threshold)) continue;
    const Floats box = all_boxes + RotatedBox::kValues * i;
    candidates.push_back(
        {{box[0], box[1], box[2], box[3], box[4]}, all_scores[i], class_ids ? class_ids[i] : 0});
    indices.push_back(static_cast<int32_t>(i));
  }
  const std::vector<uint32_t> places =
      suppress_rotated(calling_thread().loops, candidates, iou_threshold, limit);
  auto kept = Napi::Int32Array::New(args.Env(), places.size());
  for (size_t i = 0; i < places.size(); ++i) kept[i] = indices[places[i]];
  return kept;
}

// (input, inputShape, output, outputShape, mode, coordinates, rounding)
Napi::Value call_resize(Arguments args) {
  const auto options = ResizeOptions::parse(to_text(args[4]), to_text(args[5]), to_text(args[6]));
  const ResizePlan plan(to_shape(args[1]), {{}, to_shape(args[3]), {}}, options);
  const ArrayView input(args[0]);
  const ArrayView output(args[2]);
  require(input.length == element_count(plan.input), "a tensor of shape ", plan.input, " needs ",
          element_count(plan.input), " values; received ", input.length);
  require(output.length == element_count(plan.output) && output.type == input.type,
          "the output does not match its shape");
  resize(calling_thread(), input.floats(), plan, output.floats());
  return args.Env().Undefined();
}

// (input, output, alpha, beta)
Napi::Value call_hard_sigmoid(Arguments args) {
  const HardSigmoidOptions options{to_float32(args[2]), to_float32(args[3])};
  const ArrayView input(args[0]);
  const ArrayView output(args[1]);
  require(output.length == input.length && output.type == input.type,
          "out must have the type and the length (", input.length, ") of the input");
  hard_sigmoid(calling_thread(), input.floats(), input.length, options, output.floats());
  return args.Env().Undefined();
}

Napi::Value list_instruction_sets(Arguments args) {
  return to_array(args.Env(), instruction_sets(), [&](const InstructionSet& set) {
    auto entry = Napi::Object::New(args.Env());
    entry.Set("name", set.name);
    entry.Set("supported", set.supported);
    return entry;
  });
}

Napi::Value get_instruction_set(Arguments args) {
  return Napi::String::New(args.Env(), active_instruction_set().name);
}

Napi::Value has_fast_int16(Arguments args) {
  const std::string name = to_text(args[0]);
  const auto& sets = instruction_sets();
  const auto is_fast = [&](const InstructionSet& set) {
    return set.name == name && set.has_fast_int16;
  };
  return Napi::Boolean::New(args.Env(), std::any_of(sets.begin(), sets.end(), is_fast));
}

Napi::Value set_instruction_set(Arguments args) {
  force_instruction_set(to_text(args[0]));
  return args.Env().Undefined();
}

}  // namespace

void export_kernels(Napi::Env env, Napi::Object exports) {
  const auto add = [&](const char* name, Napi::Value (*function)(Arguments)) {
    const auto call = [function](Arguments args) {
      return guarded(args.Env(), [&] { return function(args); });
    };
    exports.Set(name, Napi::Function::New(env, call, name));
  };
  add("nms", call_nms);
  add("rotatedNms", call_rotated_nms);
  add("resize", call_resize);
  add("hardSigmoid", call_hard_sigmoid);
  add("instructionSets", list_instruction_sets);
  add("getInstructionSet", get_instruction_set);
  add("hasFastInt16", has_fast_int16);
  add("setInstructionSet", set_instruction_set);
}

}  // namespace halfbox::addon
