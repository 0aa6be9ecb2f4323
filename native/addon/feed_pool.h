#pragma once

#include <deque>

#include "ort/value.h"

namespace halfbox::addon {

// Keeps the last few large feeds for the next runs. Faulting in fresh memory for a camera's frame
// takes several times as long as copying it. For the JavaScript thread only.
class FeedPool {
 public:
  ort::Owned<ort::OrtValue> take(ort::ElementType type, const Shape& shape);
  void give_back(ort::Owned<ort::OrtValue> value);
  void clear() { spare_.clear(); }

 private:
  std::deque<ort::Owned<ort::OrtValue>> spare_;
};

}  // namespace halfbox::addon
