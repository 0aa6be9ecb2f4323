#pragma once

#include <string>

namespace halfbox::ort {

// It is never closed. One that cannot be opened has no functions.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& path);

  // Null if it is missing.
  template <class Signature>
  Signature* function(const char* name) {
    return reinterpret_cast<Signature*>(find(name));
  }

  // Why the library or the last function is missing.
  const std::string& failure() const { return failure_; }

 private:
  void* find(const char* name);

  void* handle_;
  std::string failure_;
};

}  // namespace halfbox::ort
