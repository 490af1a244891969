#include "base/pages.hpp"

#include <cuvette/error.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "base/text.hpp"
#include "base/units.hpp"

namespace cuvette::detail::base {
namespace {

std::size_t whole_pages(std::size_t bytes) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return (bytes + page - 1) / page * page;
}

// Limits nest, as a Slurm job's does around its steps, so every level counts.
std::size_t control_group_limit() {
  std::size_t lowest = std::numeric_limits<std::size_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    std::string folder = "/sys/fs/cgroup";
    for (const std::string& part : split(line.substr(3), '/')) {
      folder += part + '/';
      std::size_t limit = 0;
      if (std::ifstream(folder + "memory.max") >> limit) lowest = std::min(lowest, limit);
    }
  }
  return lowest;
}

}  // namespace

pages::pages(std::size_t bytes, std::size_t margin)
    : margin_(whole_pages(margin)), mapping_(nullptr, unmap{0}) {
  const auto refuse = [&] {
    return launch_error(
        fmt::format("{} do not fit in host memory", format_bytes(static_cast<double>(bytes))));
  };
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) throw refuse();
  const std::size_t usable = whole_pages(std::max<std::size_t>(bytes, 1));
  const std::size_t total = usable + 2 * margin_;
  void* address =
      mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) throw refuse();
  mapping_ = {static_cast<std::byte*>(address), unmap{total}};
  if (mprotect(data(), usable, PROT_READ | PROT_WRITE) != 0) throw refuse();
}

void pages::prefer_huge_pages() const {
  madvise(mapping_.get(), mapping_.get_deleter().bytes, MADV_HUGEPAGE);  // only a hint
}

void pages::unmap::operator()(std::byte* address) const noexcept { munmap(address, bytes); }

std::size_t available_host_memory() {
  std::size_t available = std::numeric_limits<std::size_t>::max();
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    std::size_t kibibytes = 0;
    if (word == "MemAvailable:" && meminfo >> kibibytes) available = kibibytes * 1024;
  }
  return std::min(available, control_group_limit());
}

}  // namespace cuvette::detail::base
