#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace halfbox {

// `code` becomes HalfboxError.code in JavaScript.
class Error : public std::runtime_error {
 public:
  Error(const char* code, const std::string& message) : std::runtime_error(message), code_(code) {}
  const char* code() const { return code_; }

 private:
  const char* code_;
};

template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
void require(bool condition, const Parts&... message) {
  if (!condition) throw Error("INVALID_ARGUMENT", join(message...));
}

}  // namespace halfbox
