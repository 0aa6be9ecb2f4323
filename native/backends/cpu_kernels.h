#pragma once

#include <utility>

#include "kernels/kernels.h"

namespace halfbox {

class CpuKernels : public Kernels {
 public:
  explicit CpuKernels(Context context = {}) : context_(std::move(context)) {}

  void hard_sigmoid(Floats input, size_t count, const HardSigmoidOptions& options,
                    MutableFloats output) const override {
    halfbox::hard_sigmoid(context_, input, count, options, output);
  }

  void resize(Floats input, const ResizePlan& plan, MutableFloats output) const override {
    halfbox::resize(context_, input, plan, output);
  }

  void letterbox(const LetterboxPlan& plan, PixelFilter filter,
                 MutableFloats output) const override {
    const auto draw = filter == PixelFilter::kPillow      ? letterbox_antialiased
                      : filter == PixelFilter::kUnrounded ? letterbox_unrounded
                                                          : halfbox::letterbox;
    if (plan.needs_grey_copy()) return letterbox_grey(context_, plan, draw, output);
    draw(context_, plan, output);
  }

  void nms(const NmsInput& input, const NmsOptions& options,
           const AllocateRows& allocate) const override {
    const std::vector<NmsRow> rows = halfbox::nms(context_, input, options);
    int64_t* output = allocate(rows.size());
    for (const NmsRow& row : rows) output = std::copy(row.begin(), row.end(), output);
  }

  void detect(const DetectRequest& request, const AllocateDetections& allocate) const override {
    halfbox::detect(context_, request, allocate);
  }

  void draw_masks(const MaskPlan& plan, uint8_t* output) const override {
    halfbox::draw_masks(context_, plan, output);
  }

 private:
  Context context_;
};

}  // namespace halfbox
