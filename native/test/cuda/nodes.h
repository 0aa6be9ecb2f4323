// A node of each operator, with seeded inputs.
#pragma once

#include "test/cuda/fake_runtime.h"

namespace halfbox::test {

Node nms_node(FloatType type, int64_t batches, int64_t classes, int64_t boxes);
Node detect_node(FloatType type, int64_t side);

struct Example {
  Node node;
  // As in Outcome.
  std::string placement;
};

std::vector<Example> examples(FloatType type);

void test_adapters();
void test_promises();

}  // namespace halfbox::test
