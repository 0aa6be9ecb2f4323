# Builds the stand-alone operator library, native tests, sanitizer builds and the ABI check.
# binding.gyp builds the addon that users run, from the same list of sources.
cmake_minimum_required(VERSION 3.19)
project(halfbox CXX)

set(HALFBOX_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(HALFBOX_ORT_INCLUDE "" CACHE PATH "The folder of onnxruntime_c_api.h, for the ABI check")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT MSVC)
  # Fused multiply-adds round differently, and would change which boxes NMS keeps.
  add_compile_options(-ffp-contract=off -Wall -Wextra -Werror)
endif()
if(HALFBOX_SANITIZE)
  add_compile_options(-fsanitize=${HALFBOX_SANITIZE} -fno-sanitize-recover=all -g1 -O1)
  add_link_options(-fsanitize=${HALFBOX_SANITIZE})
endif()
include_directories(native)
find_package(Threads REQUIRED)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS native/sources.json)
file(READ native/sources.json sources)
foreach(group kernels operators addon)
  string(JSON list GET "${sources}" ${group})
  string(REGEX MATCHALL "native/[^\"]+" ${group}_sources "${list}")
endforeach()

add_library(kernels STATIC ${kernels_sources})

# For ONNX Runtime in any language. It links to no runtime, and exports RegisterCustomOps alone.
add_library(halfbox_ops SHARED ${operators_sources} native/ort/library/register_custom_ops.cc native/ort/library/cpu.cc)
target_link_libraries(halfbox_ops kernels)
set_target_properties(kernels halfbox_ops PROPERTIES CXX_VISIBILITY_PRESET hidden
                                                     VISIBILITY_INLINES_HIDDEN ON)

file(GLOB test_sources CONFIGURE_DEPENDS native/test/*_test.cc)
add_executable(native_tests ${test_sources} native/test/harness.cc native/addon/job_thread.cc)
target_link_libraries(native_tests kernels Threads::Threads)

# Needs Clang, and fuzzer-no-link among the sanitizers.
add_executable(fuzz_kernels EXCLUDE_FROM_ALL native/test/fuzz_kernels.cc)
target_link_libraries(fuzz_kernels kernels -fsanitize=fuzzer)

if(HALFBOX_ORT_INCLUDE)
  add_library(abi_check OBJECT native/test/abi_check.cc)
  target_include_directories(abi_check SYSTEM PRIVATE ${HALFBOX_ORT_INCLUDE})
  # The official function types carry attributes, which a comparison of types drops.
  target_compile_options(abi_check PRIVATE -Wno-ignored-attributes)
endif()

# cmake-js supplies the N-API headers. This copy of the addon is for sanitizers and the linter.
if(CMAKE_JS_VERSION)
  add_library(addon SHARED EXCLUDE_FROM_ALL ${operators_sources} ${addon_sources} ${CMAKE_JS_SRC})
  set_target_properties(addon PROPERTIES PREFIX "" OUTPUT_NAME halfbox SUFFIX ".node")
  target_include_directories(addon SYSTEM PRIVATE ${CMAKE_JS_INC})
  target_compile_definitions(addon PRIVATE NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS
                                           NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
  target_link_libraries(addon kernels Threads::Threads ${CMAKE_DL_LIBS} ${CMAKE_JS_LIB})
endif()
