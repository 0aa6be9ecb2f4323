#include "ort/library/library.h"

namespace halfbox::ort {

OrtCustomOpDomain* create_library_domain() { return create_domain({&kCpuProvider}); }

}  // namespace halfbox::ort
