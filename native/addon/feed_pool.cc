#include "addon/feed_pool.h"

namespace halfbox::addon {
namespace {

constexpr size_t kMostSpare = 2;
constexpr size_t kFewestBytes = size_t{1} << 16;
// A 4K frame with alpha fits.
constexpr size_t kMostBytes = size_t{36} << 20;

}  // namespace

ort::Owned<ort::OrtValue> FeedPool::take(ort::ElementType type, const Shape& shape) {
  for (auto spare = spare_.begin(); spare != spare_.end(); ++spare) {
    const ort::TensorView view(spare->get());
    if (view.type != type || view.shape != shape) continue;
    auto value = std::move(*spare);
    spare_.erase(spare);
    return value;
  }
  return ort::allocate_tensor(type, shape);
}

void FeedPool::give_back(ort::Owned<ort::OrtValue> value) {
  const ort::TensorView view(value.get());
  if (view.type == ort::kString) return;
  const size_t size = ort::byte_count(view.type, view.count());
  if (size < kFewestBytes || size > kMostBytes) return;
  spare_.push_back(std::move(value));
  if (spare_.size() > kMostSpare) spare_.pop_front();
}

}  // namespace halfbox::addon
