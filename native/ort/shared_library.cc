#include "ort/shared_library.h"

#ifdef _WIN32
#include <windows.h>

#include <filesystem>
#else
#include <dlfcn.h>
#endif

namespace halfbox::ort {
namespace {

#ifdef _WIN32
void* open_library(const std::string& path) {
  return LoadLibraryExW(std::filesystem::u8path(path).c_str(), nullptr,
                        LOAD_WITH_ALTERED_SEARCH_PATH);
}
void* look_up(void* handle, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle), name));
}
std::string last_error() { return "Windows error " + std::to_string(GetLastError()); }
#else
void* open_library(const std::string& path) { return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL); }
void* look_up(void* handle, const char* name) { return dlsym(handle, name); }
std::string last_error() { return dlerror(); }
#endif

}  // namespace

SharedLibrary::SharedLibrary(const std::string& path) : handle_(open_library(path)) {
  if (!handle_) failure_ = last_error();
}

void* SharedLibrary::find(const char* name) {
  if (!handle_) return nullptr;
  void* found = look_up(handle_, name);
  if (!found) failure_ = last_error();
  return found;
}

}  // namespace halfbox::ort
