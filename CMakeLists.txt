# Builds the stand-alone operator libraries, for the CPU and for CUDA, and the native tests.
# binding.gyp builds the addon that users run, from the same list of sources.
cmake_minimum_required(VERSION 3.20)
project(halfbox CXX)

set(HALFBOX_CUDA OFF CACHE STRING "ON, OFF, or emulated to run the CUDA kernels on the CPU")
set(HALFBOX_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(HALFBOX_ORT_INCLUDE "" CACHE PATH "The folder of onnxruntime_c_api.h, for the ABI check")
set(HALFBOX_SIMDE "" CACHE PATH "SIMDe's include folder, to test AVX-512 and VNNI with only AVX2")
# The published package has no tests, and a user's newer compiler may have new warnings.
if(EXISTS ${PROJECT_SOURCE_DIR}/native/test)
  set(developing ON)
endif()
option(HALFBOX_WARNINGS_FAIL "Treat warnings as errors" ${developing})

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(MSVC)
  # As in binding.gyp.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:/utf-8;/permissive-;/Zc:lambda;/Zc:externConstexpr>")
else()
  # Fused multiply-adds round differently, and would change which boxes NMS keeps.
  set(host_options -ffp-contract=off -Wall -Wextra)
  if(HALFBOX_WARNINGS_FAIL)
    list(APPEND host_options -Werror)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_options}>")
endif()
if(HALFBOX_SANITIZE)
  add_compile_options(-fsanitize=${HALFBOX_SANITIZE} -fno-sanitize-recover=all -g1 -O1)
  add_link_options(-fsanitize=${HALFBOX_SANITIZE})
endif()
if(HALFBOX_SANITIZE OR HALFBOX_SIMDE)
  add_compile_definitions(HALFBOX_COMPACT)
endif()
include_directories(native)
if(HALFBOX_SIMDE)
  include_directories(SYSTEM native/test/emulated_x86 ${HALFBOX_SIMDE})
  add_compile_definitions(HALFBOX_EMULATED_X86)
  # GCC 12 crashes when it splits SIMDe's vectors into scalars.
  add_compile_options(-O1 -fno-tree-sra -mavx2 -mfma -mf16c -Wno-psabi -Wno-unused-function)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS native/sources.json)
file(READ native/sources.json sources)
foreach(group kernels operators addon)
  string(JSON list GET "${sources}" ${group})
  string(REGEX MATCHALL "native/[^\"]+" ${group}_sources "${list}")
endforeach()

add_library(kernels STATIC ${kernels_sources})
add_library(operators STATIC ${operators_sources})
target_link_libraries(operators kernels)
add_library(library_entry OBJECT native/ort/library/register_custom_ops.cc)

# For ONNX Runtime in any language. It links to no runtime, and exports RegisterCustomOps.
add_library(halfbox_ops SHARED native/ort/library/cpu.cc)
target_link_libraries(halfbox_ops operators library_entry)

if(HALFBOX_CUDA)
  include(native/cuda/cuda.cmake)
endif()
if(developing)
  add_subdirectory(native/test)
endif()

# cmake-js supplies the N-API headers. This copy of the addon is for sanitizers and the linter.
if(CMAKE_JS_VERSION AND developing)
  find_package(Threads REQUIRED)
  add_library(addon SHARED EXCLUDE_FROM_ALL ${addon_sources} ${CMAKE_JS_SRC})
  set_target_properties(addon PROPERTIES PREFIX "" OUTPUT_NAME halfbox SUFFIX ".node")
  target_include_directories(addon SYSTEM PRIVATE ${CMAKE_JS_INC})
  target_compile_definitions(addon PRIVATE NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS
                                           NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
  if(HALFBOX_SANITIZE)
    # A pin is one of V8's objects, which have no type information for this check to read.
    target_compile_options(addon PRIVATE -fno-sanitize=vptr)
  endif()
  target_link_libraries(addon operators Threads::Threads ${CMAKE_DL_LIBS} ${CMAKE_JS_LIB})
endif()
