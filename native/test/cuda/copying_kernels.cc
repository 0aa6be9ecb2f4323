#include "test/cuda/copying_kernels.h"

#include "test/cuda/device.h"

namespace halfbox::test {
namespace {

class Staging : public Device {
 public:
  explicit Staging(bool misaligned) : misaligned_(misaligned) {}

  template <class T>
  const T* in(const T* values, size_t count) {
    return static_cast<T*>(copy_in(values, count * sizeof(T), offset(sizeof(T))));
  }
  Floats in(Floats values, size_t count) {
    const size_t size = byte_size(values.type);
    return {copy_in(values.data, count * size, offset(size)), values.type};
  }
  FloatTensor in(const FloatTensor& tensor) {
    return {in(tensor.values, element_count(tensor.shape)), tensor.shape};
  }

  int64_t* out(int64_t* values, size_t count) {
    return static_cast<int64_t*>(copy_out_later(values, count * sizeof *values));
  }
  MutableFloats out(MutableFloats values, size_t count) {
    const size_t size = byte_size(values.type);
    return {copy_out_later(values.data, count * size, offset(size)), values.type};
  }

 private:
  size_t offset(size_t element) const { return misaligned_ ? element : 0; }

  bool misaligned_;
};

}  // namespace

void CopyingKernels::hard_sigmoid(Floats input, size_t count, const HardSigmoidOptions& options,
                                  MutableFloats output) const {
  Staging device(misaligned_);
  device.kernels().hard_sigmoid(device.in(input, count), count, options, device.out(output, count));
  device.finish();
}

void CopyingKernels::resize(Floats input, const ResizePlan& plan, MutableFloats output) const {
  Staging device(misaligned_);
  device.kernels().resize(device.in(input, element_count(plan.input)), plan,
                          device.out(output, element_count(plan.output)));
  device.finish();
}

void CopyingKernels::letterbox(const LetterboxPlan& plan, PixelFilter filter,
                               MutableFloats output) const {
  Staging device(misaligned_);
  LetterboxPlan staged = plan;
  staged.image.bytes = device.in(plan.image.bytes, plan.image.byte_count);
  device.kernels().letterbox(staged, filter,
                             device.out(output, element_count(plan.output_shape())));
  device.finish();
}

void CopyingKernels::nms(const NmsInput& input, const NmsOptions& options,
                         const AllocateRows& allocate) const {
  Staging device(misaligned_);
  NmsInput staged{device.in(input.boxes), device.in(input.scores), input.class_ids};
  if (auto& ids = staged.class_ids) ids->values = device.in(ids->values, ids->count);
  device.kernels().nms(staged, options,
                       [&](size_t count) { return device.out(allocate(count), 3 * count); });
  device.finish();
}

void CopyingKernels::detect(const DetectRequest& request,
                            const AllocateDetections& allocate) const {
  Staging device(misaligned_);
  DetectRequest staged = request;
  for (FloatTensor& head : staged.heads) head = device.in(head);
  device.kernels().detect(staged, [&](size_t count) {
    const DetectionArrays host = allocate(count);
    return DetectionArrays{
        device.out(host.class_ids, count),
        device.out(host.scores, count),
        device.out(host.half_scores, count),
        device.out(host.boxes, 4 * count),
        device.out(host.half_boxes, 4 * count),
        static_cast<float*>(
            device.out(MutableFloats{host.extras}, request.format.extras_written() * count).data)};
  });
  device.finish();
}

void CopyingKernels::draw_masks(const MaskPlan& plan, uint8_t* output) const {
  Staging device(misaligned_);
  MaskPlan staged = plan;
  MaskSource& source = staged.source;
  source.prototypes = device.in(source.prototypes, source.channels * source.plane());
  source.coefficients = device.in(source.coefficients, source.channels * plan.windows.size());
  device.kernels().draw_masks(staged,
                              static_cast<uint8_t*>(device.copy_out_later(output, plan.bytes)));
  device.finish();
}

}  // namespace halfbox::test
