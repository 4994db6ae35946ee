#include "sim/report/json_files.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/filereadstream.h>
#include <rapidjson/reader.h>
#include <rapidjson/writer.h>

#include <cstring>

#include "sim/core/files.hpp"
#include "sim/core/units.hpp"

namespace triveni::report {
namespace {

Json parse_json(std::string_view text, const std::filesystem::path& file) {
  constexpr int deepest = 32;
  return trusting(file, [&] {
    Json value = Json::parse(text);
    // Copying and printing are recursive.
    std::vector<std::pair<const Json*, int>> open{{&value, 1}};
    while (!open.empty()) {
      const auto [parent, depth] = open.back();
      open.pop_back();
      if (depth > deepest) throw Error("{}: nested more than {} deep", file.string(), deepest);
      for (const Json& child : *parent) {
        if (child.is_structured()) open.emplace_back(&child, depth + 1);
      }
    }
    return value;
  });
}

void check_format(const Json& content, const std::filesystem::path& file) {
  if (!content.contains("format")) throw Error("{} was not written by triveni: it has no format", file.string());
  if (content["format"] != 1) {
    throw Error("{} has format {}, and this version reads format 1", file.string(), json_text(content["format"]));
  }
}

// Counters are nearly all of the file, so their strings are reused from launch to launch.
// RapidJSON sets the names of the methods.
// NOLINTBEGIN(readability-identifier-naming)
class LaunchHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, LaunchHandler> {
public:
  const LaunchEntry& entry() const { return entry_; }

  bool Default() const { return depth_ > 0; }
  bool Uint(unsigned value) { return Uint64(value); }
  bool Uint64(std::uint64_t value) { return number(value); }
  bool Double(double value) { return number(value); }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) { return field(std::string_view(text, size)); }

  bool StartArray() {
    depth_ += within_list;
    return depth_ > within_list;
  }

  bool EndArray(rapidjson::SizeType /*items*/) {
    depth_ -= within_list;
    return true;
  }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    key_.assign(text, size);
    if (depth_ != 1) return true;
    part_ = key_;
    in_counters_ = part_ == "counters";
    return true;
  }

  bool StartObject() {
    if (depth_++ == 0) entry_.fields = Json::object();
    return true;
  }

  bool EndObject(rapidjson::SizeType /*members*/) {
    if (--depth_ == 0) entry_.counters.resize(std::exchange(counters_, 0));
    return true;
  }
  // NOLINTEND(readability-identifier-naming)

private:
  static constexpr std::int64_t within_list = 2;  // deep enough for its items to be ignored

  template <typename Number>
  bool number(Number value) {
    if (!in_counters_ || depth_ != 2) return field(value);
    if (counters_ == entry_.counters.size()) entry_.counters.emplace_back();
    entry_.counters[counters_].first.swap(key_);
    entry_.counters[counters_++].second = static_cast<double>(value);
    return true;
  }

  template <typename Value>
  bool field(Value value) {
    if (depth_ == 1) entry_.fields[key_] = value;
    if (depth_ == 2) entry_.fields[part_].emplace(key_, value);
    return depth_ > 0;
  }

  LaunchEntry entry_;
  std::string part_;  // the latest key of the launch itself
  std::string key_;
  std::size_t counters_ = 0;
  std::int64_t depth_ = 0;
  bool in_counters_ = false;
};

// Hands out a file's values one at a time. The caller steps over the punctuation between them.
class JsonPieces {
public:
  explicit JsonPieces(const std::filesystem::path& path) : path_(path) {
    for (const char mark : std::string_view("\xEF\xBB\xBF")) skip(mark);
  }

  bool skip(char mark) {
    rapidjson::SkipWhitespace(stream_);
    return stream_.Peek() == mark && stream_.Take() == mark;
  }

  void expect(char mark) {
    if (!skip(mark)) refuse(fmt::format("expected '{}'", mark));
  }

  Json small_value() {
    rapidjson::StringBuffer text;
    rapidjson::Writer writer(text);
    constexpr unsigned exactly = flags | rapidjson::kParseFullPrecisionFlag;
    check(rapidjson::Reader().Parse<exactly>(stream_, writer));
    return parse_json({text.GetString(), text.GetSize()}, path_);
  }

  void each_launch(const std::function<void(const LaunchEntry&)>& take) {
    expect('[');
    if (skip(']')) return;
    rapidjson::Reader reader;
    LaunchHandler handler;
    do {
      check(reader.Parse<flags>(stream_, handler));
      take(handler.entry());
    } while (skip(','));
    expect(']');
  }

private:
  static constexpr unsigned flags = rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseIterativeFlag;

  std::FILE* open() const {
    std::FILE* file = std::fopen(path_.c_str(), "rb");
    if (file == nullptr) throw Error("cannot read {}: {}", path_.string(), std::strerror(errno));
    return file;
  }

  void check(rapidjson::ParseResult result) const {
    if (result.IsError()) refuse(rapidjson::GetParseError_En(result.Code()));
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    throw Error("{} is damaged at byte {}: {}", path_.string(), stream_.Tell(),
                stream_.Peek() == '\0' ? "it is cut short" : reason);
  }

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{open(), std::fclose};
  std::vector<char> buffer_ = std::vector<char>(64 * kibibyte);
  rapidjson::FileReadStream stream_{file_.get(), buffer_.data(), buffer_.size()};
};

}  // namespace

Json read_json(const std::filesystem::path& file) {
  Json content = parse_json(read_file(file, gibibyte), file);
  check_format(content, file);
  return content;
}

Json read_statistics(const std::filesystem::path& file, const std::function<void(const LaunchEntry&)>& take) {
  JsonPieces pieces(file);
  Json rest = Json::object();
  pieces.expect('{');
  do {
    const std::string key = trusting(file, [&] { return pieces.small_value().get<std::string>(); });
    pieces.expect(':');
    if (key == "kernels") {
      pieces.each_launch(take);
    } else {
      rest[key] = pieces.small_value();
    }
    if (key == "format") check_format(rest, file);
  } while (pieces.skip(','));
  pieces.expect('}');
  check_format(rest, file);
  return rest;
}

std::string json_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace triveni::report
