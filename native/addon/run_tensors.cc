#include "addon/run_tensors.h"

#include <algorithm>
#include <cstring>

#include "addon/convert.h"
#include "addon/fresh_copy.h"
#include "kernels/vector_loops.h"

namespace halfbox::addon {
namespace {

ort::ElementType type_of(Napi::Object tensor) {
  return static_cast<ort::ElementType>(to_int(tensor.Get("type")));
}

Loan borrow(Napi::Value array) {
  const ArrayView view(array);
  return {const_cast<uint8_t*>(view.bytes()), view.length,
          Napi::Persistent(array.As<Napi::Object>()), pin_memory(array)};
}

bool overlaps(const Loan& loan, const std::vector<Loan>& others) {
  const auto start = [](const Loan& of) { return reinterpret_cast<uintptr_t>(of.data); };
  return std::any_of(others.begin(), others.end(), [&](const Loan& other) {
    return start(loan) < start(other) + other.size && start(other) < start(loan) + loan.size;
  });
}

ort::Owned<ort::OrtValue> to_feed(const std::string& name, Napi::Object tensor, Tensors& feeds) {
  const ort::ElementType type = type_of(tensor);
  const Shape shape = to_shape(tensor.Get("dims"));
  const size_t count = element_count(shape);
  if (type == ort::kString) {
    const std::vector<std::string> strings = map_array(tensor.Get("data"), to_text);
    require(strings.size() == count, "the feed '", name, "' of shape ", shape, " needs ", count,
            " strings; received ", strings.size());
    auto value = ort::allocate_tensor(type, shape);
    for (size_t i = 0; i < count; ++i) ort::set_string(value.get(), i, strings[i]);
    return value;
  }
  const ArrayView data(tensor.Get("data"));
  const size_t size = ort::byte_count(type, count);
  require(data.length == size, "the feed '", name, "' of shape ", shape, " needs ", size,
          " bytes; received ", data.length);
  if (size > 0 && tensor.Get("lent").ToBoolean()) {
    const Loan& loan = feeds.loans.emplace_back(borrow(tensor.Get("data")));
    return ort::borrow_tensor(type, shape, loan.data);
  }
  auto value = ort::allocate_tensor(type, shape);
  if (size > 0) std::memcpy(ort::TensorView(value.get()).data, data.bytes(), size);
  return value;
}

ort::Owned<ort::OrtValue> to_target(Napi::Value target, const Tensors& feeds, Tensors& fetches) {
  if (!target.IsObject()) return nullptr;
  const auto tensor = target.As<Napi::Object>();
  const ort::ElementType type = type_of(tensor);
  const Shape shape = to_shape(tensor.Get("dims"));
  Loan loan = borrow(tensor.Get("data"));
  const bool fits = loan.size > 0 && loan.size == ort::byte_count(type, element_count(shape));
  if (!fits || overlaps(loan, feeds.loans) || overlaps(loan, fetches.loans)) return nullptr;
  return ort::borrow_tensor(type, shape, fetches.loans.emplace_back(std::move(loan)).data);
}

// A value is not finite where its exponent is all ones, and then adding one to that carries into
// the sign's place. Compilers make vector code of this for any instruction set.
template <class Word, Word kExponent>
bool are_finite(const void* data, size_t count) {
  constexpr Word kOne = kExponent & ~(kExponent << 1);
  constexpr size_t kRun = 1024 / sizeof(Word);
  // The processor's own prefetching stops at the end of each page.
  constexpr size_t kBytesAhead = 4096;
  const auto* bytes = static_cast<const uint8_t*>(data);
  Word carries = 0;
  for (size_t first = 0; first < count; first += kRun) {
    prefetch_bytes(bytes + first * sizeof(Word), kBytesAhead, kRun * sizeof(Word));
    const size_t end = std::min(first + kRun, count);
    for (size_t i = first; i < end; ++i) {
      Word word = 0;
      std::memcpy(&word, bytes + i * sizeof word, sizeof word);
      carries |= static_cast<Word>((word & kExponent) + kOne);
    }
  }
  return carries >> (8 * sizeof(Word) - 1) == 0;
}

}  // namespace

Tensors to_feeds(Napi::Value tensors) {
  Tensors feeds;
  feeds.values = map_array(tensors, [&](Napi::Value item) {
    const auto tensor = item.As<Napi::Object>();
    return to_feed(feeds.names.emplace_back(to_text(tensor.Get("name"))), tensor, feeds);
  });
  return feeds;
}

Tensors to_fetches(Napi::Value names, Napi::Value targets, const Tensors& feeds) {
  Tensors fetches;
  fetches.names = map_array(names, to_text);
  if (targets.IsArray()) {
    fetches.values =
        map_array(targets, [&](Napi::Value target) { return to_target(target, feeds, fetches); });
  }
  fetches.values.resize(fetches.names.size());
  return fetches;
}

bool are_finite(const Tensors& tensors) {
  return std::all_of(tensors.values.begin(), tensors.values.end(), [](const auto& value) {
    const ort::TensorView view(value.get());
    if (view.type == ort::kFloat32)
      return are_finite<uint32_t, 0x7f800000>(view.data, view.count());
    return view.type != ort::kFloat16 || are_finite<uint16_t, 0x7c00>(view.data, view.count());
  });
}

Napi::Object from_tensor(Napi::Env env, const ort::OrtValue* value, bool in_place) {
  const ort::TensorView view(value);
  auto tensor = Napi::Object::New(env);
  tensor.Set("type", static_cast<int>(view.type));
  tensor.Set("dims", from_shape(env, view.shape));
  tensor.Set("inPlace", in_place);
  if (in_place) return tensor;
  if (view.type == ort::kString) {
    auto strings = Napi::Array::New(env, view.count());
    for (uint32_t i = 0; i < view.count(); ++i) strings.Set(i, ort::get_string(value, i));
    tensor.Set("data", strings);
    return tensor;
  }
  const size_t size = ort::byte_count(view.type, view.count());
  auto buffer = Napi::ArrayBuffer::New(env, size);
  // A large buffer is fresh memory, which is slow to fault in page by page.
  constexpr size_t kLarge = size_t{1} << 18;
  if (size >= kLarge) fault_in(static_cast<uint8_t*>(buffer.Data()), size);
  if (size > 0) std::memcpy(buffer.Data(), view.data, size);
  tensor.Set("data", buffer);
  return tensor;
}

}  // namespace halfbox::addon
