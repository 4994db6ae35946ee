#pragma once

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <string_view>

namespace triveni::driver {

// It copies bytes that are not UTF-8, and whoever reads the file replaces them.
class JsonWriter : public rapidjson::Writer<rapidjson::StringBuffer> {
public:
  using Writer::Writer;

  void text(std::string_view value) { String(value.data(), value.size()); }
  void member(const char* key, std::string_view value) {
    Key(key);
    text(value);
  }
  void member(const char* key, std::uint64_t value) {
    Key(key);
    Uint64(value);
  }
};

}  // namespace triveni::driver
