#include "base/file_claim.hpp"

#include <cuvette/error.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace cuvette::detail::base {

file_claim::file_claim(const std::string& path) {
  if (is_stream(path)) return;
  std::filesystem::path place = resolve_links(path);
  place.replace_filename(fmt::format(".cuvette-{:x}.lock", hash_text(place.filename().string())));
  lock_path_ = place;
  // The last holder may have removed the lock between our opening it and our taking it.
  for (struct stat held{}; held.st_nlink == 0;) {
    lock_ = descriptor(open(lock_path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!lock_) throw usage_error(system_failure("write", path));
    // Any other failure is a file system without locks, which must still be usable.
    if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw usage_error(fmt::format(
          "another run is writing '{}'; wait for it, or choose another file and merge the two",
          path));
    }
    if (fstat(lock_.get(), &held) != 0) throw usage_error(system_failure("write", path));
  }
}

file_claim::~file_claim() {
  if (lock_) unlink(lock_path_.c_str());
}

}  // namespace cuvette::detail::base
