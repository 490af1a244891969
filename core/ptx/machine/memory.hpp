#pragma once

#include <cstdlib>
#include <map>
#include <memory>

#include "ptx/syntax/types.hpp"
#include "simt/regions.hpp"

namespace cuvette::detail::ptx {

enum class memory_kind : u8 { device, pinned, registered, managed };

struct allocation {
  simt::region where;  ///< as kernels and the host see it
  std::byte* bytes;    ///< where this process keeps them
  memory_kind kind;
  u64 serial;  ///< tells it from a later one at the same address
  bool is_constant = false;
  simt::byte_set written{};
  std::shared_ptr<void> storage{};

  bool host_sees() const { return kind != memory_kind::device; }
  std::byte* at(u64 address) const { return bytes + (address - where.address); }
};

/// All memory that kernels can reach. The addresses of device memory are reserved and never mapped,
/// so the host faults if it follows one.
class device_memory {
 public:
  static device_memory& instance();

  /// Zeroed, but unwritten if it is device memory. Throws `launch_error` if it does not fit.
  allocation& allocate(std::size_t size, memory_kind kind, std::string name);

  /// Lets kernels reach memory that the host owns.
  allocation& adopt(void* memory, std::size_t size);
  void release(const allocation& old);

  void release_all();

  /// Makes every access to it stray, until it is released.
  void empty(allocation& old);

  /// The one that holds an address, or null.
  allocation* find(u64 address);

  /// The same, or else one that the address has strayed from.
  allocation* near(u64 address);
  bool overlaps(u64 address, std::size_t size) const;
  bool is_device_address(u64 address) const { return address - first_ < reserved; }
  std::size_t bytes_in_use() const { return in_use_; }

 private:
  static constexpr u64 reserved = u64{1} << 42;

  device_memory();
  u64 find_room(std::size_t size);
  allocation& add(allocation made);

  u64 first_;
  u64 next_ = 0;  // it moves on, so that a freed address stays illegal for long
  u64 serials_ = 0;
  std::size_t in_use_ = 0;
  std::map<u64, allocation> allocations_;
  std::array<allocation*, 4> recent_{};
};

/// The bytes that some work has touched, by allocation.
struct footprint {
  enum use : u8 { reads, writes, updates, uses };
  struct part {
    u64 address;
    std::array<simt::byte_set, uses> bytes{};
  };

  std::map<u64, part> parts;  ///< by serial

  /// It made its writes known to the host by itself, with a fence or an atomic of the system's.
  bool signals_host = false;

  simt::byte_set& bytes_of(const allocation& owner, use how) {
    return parts.try_emplace(owner.serial, owner.where.address).first->second.bytes[how];
  }
};

/// Puts back, when it is destroyed, what was overwritten during its life.
class undo_log {
 public:
  undo_log() = default;
  undo_log(const undo_log&) = delete;
  undo_log& operator=(const undo_log&) = delete;
  ~undo_log();

  void save(std::byte* first, std::size_t size);

 private:
  std::vector<std::pair<std::byte*, std::size_t>> places_;
  std::vector<std::byte> saved_;
};

inline u64 address_of(const void* pointer) { return reinterpret_cast<u64>(pointer); }

template <class T = void>
T* pointer_to(u64 address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace cuvette::detail::ptx
