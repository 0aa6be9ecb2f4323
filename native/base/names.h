#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "base/error.h"

namespace halfbox {

// Turns an attribute's text into its enum, or lists the choices in an error.
template <class Enum>
Enum parse_name(const char* what, const std::string& name,
                std::initializer_list<std::pair<const char*, Enum>> choices) {
  std::string known;
  for (const auto& [text, value] : choices) {
    if (name == text) return value;
    known += join(known.empty() ? "" : ", ", text);
  }
  throw Error("INVALID_ARGUMENT", join(what, " must be one of ", known, "; received '", name, "'"));
}

}  // namespace halfbox
