// The calls that -fsanitize=thread,alignment puts into code. The program is linked without the
// sanitizers' own runtimes, which know nothing of blocks and warps.

#include "cpu/sanitizer_hooks.hpp"

#include <cmath>
#include <cstring>

#include "cpu/scheduler.hpp"

namespace cuvette::detail::cpu {
namespace {

constinit bool hooks_are_in_use = false;

// Named after the hooks.
namespace forms {
using enum simt::memory_operation;
using enum simt::memory_order;
constexpr simt::access_form read{.operation = load};
constexpr simt::access_form write{.operation = store};
constexpr simt::access_form volatile_read{.operation = load, .order = volatile_access};
constexpr simt::access_form volatile_write{.operation = store, .order = volatile_access};
}  // namespace forms

void report(const void* address, std::size_t size, simt::access_form form, simt::code_site site) {
  scheduler* running = scheduler::running();
  if (running == nullptr || size == 0) return;
  // Before the report, so that no other thread runs between that and the access itself.
  if (form.reads_only() && form.order == simt::memory_order::volatile_access)
    running->maybe_spinning();
  running->report(address, size, form, site);
}

struct type_mismatch {
  const char* file;
  std::uint32_t line;
  std::uint32_t column;
  const void* type;
  unsigned char log_alignment;
};

}  // namespace

bool instrumented() { return hooks_are_in_use; }

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-*)
extern "C" {

void __tsan_init() { hooks_are_in_use = true; }
void __tsan_vptr_update(void* /*slot*/, void* /*value*/) {}
void __tsan_atomic_thread_fence(int /*order*/) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int /*order*/) {}

#define CUVETTE_HOOK(kind, size)                           \
  void __tsan_##kind##size(const void* address) {          \
    report(address, size, forms::kind, CUVETTE_CALL_SITE); \
  }
#define CUVETTE_HOOKS(size)         \
  CUVETTE_HOOK(read, size)          \
  CUVETTE_HOOK(write, size)         \
  CUVETTE_HOOK(volatile_read, size) \
  CUVETTE_HOOK(volatile_write, size)

CUVETTE_HOOKS(1)
CUVETTE_HOOKS(2)
CUVETTE_HOOKS(4)
CUVETTE_HOOKS(8)
CUVETTE_HOOKS(16)

void __tsan_read_range(const void* address, std::size_t size) {
  report(address, size, forms::read, CUVETTE_CALL_SITE);
}

void __tsan_write_range(const void* address, std::size_t size) {
  report(address, size, forms::write, CUVETTE_CALL_SITE);
}

// The build redirects an instrumented file's calls to memcpy and memset here.
void* cuvette_checked_memcpy(void* to, const void* from, std::size_t size) {
  report(from, size, forms::read, CUVETTE_CALL_SITE);
  report(to, size, forms::write, CUVETTE_CALL_SITE);
  return std::memcpy(to, from, size);
}

void* cuvette_checked_memset(void* to, int value, std::size_t size) {
  report(to, size, forms::write, CUVETTE_CALL_SITE);
  return std::memset(to, value, size);
}

// And those to the functions of libm that store a result, which g++ would not see.
#define CUVETTE_STORING(T, suffix)                                       \
  void cuvette_checked_sincos##suffix(T x, T* sine, T* cosine) {         \
    report(sine, sizeof x, forms::write, CUVETTE_CALL_SITE);             \
    *sine = std::sin(x);                                                 \
    report(cosine, sizeof x, forms::write, CUVETTE_CALL_SITE);           \
    *cosine = std::cos(x);                                               \
  }                                                                      \
  T cuvette_checked_modf##suffix(T x, T* whole) {                        \
    report(whole, sizeof x, forms::write, CUVETTE_CALL_SITE);            \
    return std::modf(x, whole);                                          \
  }                                                                      \
  T cuvette_checked_frexp##suffix(T x, int* exponent) {                  \
    report(exponent, sizeof *exponent, forms::write, CUVETTE_CALL_SITE); \
    return std::frexp(x, exponent);                                      \
  }                                                                      \
  T cuvette_checked_remquo##suffix(T x, T y, int* quotient) {            \
    report(quotient, sizeof *quotient, forms::write, CUVETTE_CALL_SITE); \
    return std::remquo(x, y, quotient);                                  \
  }
CUVETTE_STORING(float, f)
CUVETTE_STORING(double, )

void __ubsan_handle_type_mismatch_v1(const type_mismatch* mismatch, std::uintptr_t address) {
  scheduler* running = scheduler::running();
  if (running == nullptr) return;
  running->report_misaligned(address, std::size_t{1} << mismatch->log_alignment, CUVETTE_CALL_SITE);
}

// The host code beside the kernels uses these, in std::atomic, std::shared_ptr and local statics.
#define CUVETTE_FETCH(bits, T, name)                                         \
  T __tsan_atomic##bits##_fetch_##name(T* address, T value, int /*order*/) { \
    return __atomic_fetch_##name(address, value, __ATOMIC_SEQ_CST);          \
  }
#define CUVETTE_COMPARE(bits, T, strength)                                                      \
  bool __tsan_atomic##bits##_compare_exchange_##strength(T* address, T* expected, T value, int, \
                                                         int) {                                 \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST,       \
                                       __ATOMIC_SEQ_CST);                                       \
  }
#define CUVETTE_ATOMICS(bits, T)                                         \
  T __tsan_atomic##bits##_load(const T* address, int /*order*/) {        \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                   \
  }                                                                      \
  void __tsan_atomic##bits##_store(T* address, T value, int /*order*/) { \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                  \
  }                                                                      \
  T __tsan_atomic##bits##_exchange(T* address, T value, int /*order*/) { \
    return __atomic_exchange_n(address, value, __ATOMIC_SEQ_CST);        \
  }                                                                      \
  CUVETTE_FETCH(bits, T, add)                                            \
  CUVETTE_FETCH(bits, T, sub)                                            \
  CUVETTE_FETCH(bits, T, and)                                            \
  CUVETTE_FETCH(bits, T, or)                                             \
  CUVETTE_FETCH(bits, T, xor)                                            \
  CUVETTE_COMPARE(bits, T, strong)                                       \
  CUVETTE_COMPARE(bits, T, weak)

CUVETTE_ATOMICS(8, std::uint8_t)
CUVETTE_ATOMICS(16, std::uint16_t)
CUVETTE_ATOMICS(32, std::uint32_t)
CUVETTE_ATOMICS(64, std::uint64_t)
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-*)

}  // namespace cuvette::detail::cpu
