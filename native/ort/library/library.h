#pragma once

#include "ort/ops/domain.h"

namespace halfbox::ort {

// Each stand-alone library defines this, with the providers that it serves.
OrtCustomOpDomain* create_library_domain();

}  // namespace halfbox::ort
