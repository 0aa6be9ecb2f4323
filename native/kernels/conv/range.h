// Notices a value that is too large for fp16, so that its model can go back to fp32.
#pragma once

#include "base/context.h"
#include "base/tensor.h"

namespace halfbox {

// Runs `work`, and throws if the output is in fp16 and a vector loop stored a finite value as an
// infinity. The processor raises a flag when it does, so the loops themselves check nothing.
void within_range(const Context& context, FloatType output,
                  const std::function<void(const Context& watched)>& work);

}  // namespace halfbox
