#include <fcntl.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "base/files.hpp"
#include "base/json.hpp"

// NOLINTBEGIN(readability-identifier-naming): RapidJSON names what its streams and handlers have
namespace cuvette::detail::base {
namespace {

/// A file's bytes, a piece at a time, and then zeros.
class file_bytes {
 public:
  using Ch = char;

  explicit file_bytes(const std::string& path)
      : path_(path), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)), piece_(1 << 16) {
    struct stat about{};
    if (!file_ || fstat(file_.get(), &about) != 0) throw usage_error(system_failure("read", path));
    require_moderate(about.st_size);
    refill();
  }

  char Peek() const { return at_ < size_ ? piece_[at_] : '\0'; }
  const char* Peek4() const { return size_ - at_ >= 4 ? &piece_[at_] : nullptr; }
  std::size_t Tell() const { return before_ + at_; }

  [[gnu::always_inline]] char Take() {
    if (at_ == size_) return '\0';
    const char byte = piece_[at_++];
    lines_ += byte == '\n' ? 1 : 0;
    if (at_ == size_) refill();
    return byte;
  }

  std::size_t line() const { return lines_ + 1; }

  // Only for parsing in place.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*byte*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

 private:
  void require_moderate(std::size_t bytes) const {
    constexpr std::size_t largest = std::size_t{1} << 30;  // a million cases
    if (bytes > largest) throw usage_error(too_large(path_, largest));
  }

  [[gnu::noinline]] void refill() {
    before_ += size_;
    require_moderate(before_);
    for (at_ = size_ = 0; size_ < piece_.size();) {
      const ssize_t count = read(file_.get(), &piece_[size_], piece_.size() - size_);
      if (count == 0) return;
      if (count < 0 && errno != EINTR) throw usage_error(system_failure("read", path_));
      size_ += std::max<ssize_t>(count, 0);
    }
  }

  const std::string& path_;
  descriptor file_;
  std::vector<char> piece_;
  std::size_t at_ = 0;
  std::size_t size_ = 0;
  std::size_t before_ = 0;
  std::size_t lines_ = 0;
};

/// Builds each object once its members are known, since a growing one would copy them all.
class value_builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, value_builder> {
 public:
  value_builder(const std::string& origin, const streamed_list& list)
      : origin_(origin), list_(list) {}

  json result() { return std::move(values_.at(0)); }

  bool Null() { return add(nullptr); }
  bool Bool(bool value) { return add(value); }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    return add(std::string(text, size));
  }

  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    const auto reads_as = [&](auto value) {
      const auto [end, failure] = std::from_chars(text, text + size, value);
      return failure == std::errc{} && end == text + size && add(value);
    };
    if (reads_as(std::uint64_t{}) || reads_as(std::int64_t{}) || reads_as(double{})) return true;
    throw usage_error(fmt::format("'{}' has a number that is out of range: {}", origin_,
                                  std::string_view(text, size).substr(0, 40)));
  }

  bool Key(const char* text, unsigned size, bool /*copy*/) {
    // An object finds its keys by a linear search.
    constexpr std::size_t most = 10'000;
    if (values_.size() - starts_.back() >= most)
      throw usage_error(fmt::format("'{}' has an object with over {} keys", origin_, most));
    keys_.emplace_back(text, size);
    return true;
  }

  bool StartObject() {
    // Copying or printing a value recurses.
    constexpr std::size_t deepest = 64;
    if (starts_.size() == deepest)
      throw usage_error(fmt::format("'{}' is nested too deeply: over {} levels", origin_, deepest));
    starts_.push_back(values_.size());
    return true;
  }

  bool StartArray() {
    if (starts_.size() == 1) in_list_ = list_.take && !keys_.empty() && keys_.back() == list_.key;
    return StartObject();
  }

  bool EndObject(unsigned count) {
    json::object_t object;
    object.reserve(count);
    for (std::size_t i = count; i > 0; --i)
      object[keys_[keys_.size() - i]] = std::move(values_[values_.size() - i]);
    keys_.resize(keys_.size() - count);
    return close(std::move(object));
  }

  bool EndArray(unsigned /*count*/) {
    if (starts_.size() == 2) in_list_ = false;
    const auto first = values_.begin() + static_cast<std::ptrdiff_t>(starts_.back());
    return close(json::array_t(std::move_iterator(first), std::move_iterator(values_.end())));
  }

 private:
  bool add(json value) {
    if (in_list_ && starts_.size() == 2) {
      list_.take(value);
    } else {
      values_.push_back(std::move(value));
    }
    return true;
  }

  bool close(json whole) {
    values_.resize(starts_.back());
    starts_.pop_back();
    return add(std::move(whole));
  }

  const std::string& origin_;
  const streamed_list& list_;
  bool in_list_ = false;
  // Of all open arrays and objects.
  std::vector<json> values_;
  std::vector<std::string> keys_;
  std::vector<std::size_t> starts_;  // into `values_`
};

template <class Encoding, class Text>
json parse(Text& text, const std::string& origin, const streamed_list& list,
           function_ref<std::string()> place) {
  constexpr unsigned flags =
      rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseValidateEncodingFlag;
  value_builder builder(origin, list);
  const rapidjson::ParseErrorCode failure = rapidjson::GenericReader<Encoding, rapidjson::UTF8<>>()
                                                .template Parse<flags>(text, builder)
                                                .Code();
  if (failure == rapidjson::kParseErrorNone) return builder.result();
  if (failure == rapidjson::kParseErrorDocumentEmpty)
    throw usage_error(fmt::format("'{}' is empty", origin));
  if (text.Peek() == 0)
    throw usage_error(fmt::format("'{}' is truncated: it ends in the middle of its JSON", origin));
  throw usage_error(fmt::format("'{}' is not valid JSON at {}: {}", origin, place(),
                                failure == rapidjson::kParseErrorStringInvalidEncoding
                                    ? "the text is neither UTF-8 nor UTF-16"
                                    : rapidjson::GetParseError_En(failure)));
}

}  // namespace

json read_json(const std::string& path, const streamed_list& list) {
  file_bytes bytes(path);
  const auto place = [&] { return fmt::format("line {}", bytes.line()); };
  // What Cuvette wrote is read twice as fast without a decoder between.
  const char* start = bytes.Peek4();
  if (start != nullptr && start[0] == '{' && start[1] != 0)
    return parse<rapidjson::UTF8<>>(bytes, path, list, place);
  // Editors and PowerShell save UTF-16, and add byte-order marks.
  rapidjson::AutoUTFInputStream<unsigned, file_bytes> text(bytes);
  return parse<rapidjson::AutoUTF<unsigned>>(text, path, list, place);
}

json parse_json(const std::string& text, const std::string& origin, const streamed_list& list) {
  rapidjson::StringStream bytes(text.c_str());
  return parse<rapidjson::UTF8<>>(bytes, origin, list,
                                  [&] { return fmt::format("byte {}", bytes.Tell()); });
}

}  // namespace cuvette::detail::base
// NOLINTEND(readability-identifier-naming)
