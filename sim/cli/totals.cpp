#include "sim/cli/totals.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <array>
#include <charconv>
#include <cstring>
#include <fstream>
#include <map>

#include "sim/core/error.hpp"

namespace triveni::cli {
namespace {

// Receives the file's values one by one. It relies on every launch listing the same counters in the same order.
// RapidJSON sets the names of the methods.
// NOLINTBEGIN(readability-identifier-naming)
class TotalsReader : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TotalsReader> {
public:
  Totals take() { return std::move(totals_); }

  // Counters are nearly all of the file, so those of a launch after the first are taken out of its line before the
  // parser sees it.
  void take_counters(std::string& line) {
    constexpr std::string_view opening = R"(, "counters": {)";
    const std::size_t first = totals_.kernels.empty() ? std::string::npos : line.find(opening);
    if (first == std::string::npos) return;
    std::size_t at = first + opening.size();
    for (const std::string& name : totals_.counter_names) {
      at += name.size() + std::strlen(R"("": )");
      const char* end = line.data() + line.size();
      if (at >= line.size() || line[at - 2] != ':') return counters_.clear();
      at = std::from_chars(&line[at], end, counters_.emplace_back()).ptr - line.data() + std::strlen(", ");
    }
    line.erase(first, at - 1 - first);
    // So is its energy, but for the total.
    const std::size_t parts = line.find(R"(, "dynamic_nj": )");
    if (parts < first) line.erase(parts, line.find("}}}", parts) + 2 - parts);
  }

  // Each of these members has a line to itself.
  void take_focus(std::string& line) {
    for (const std::string_view opening : {R"(  "regions": )", R"(  "selection": )", R"(  "estimate": )"}) {
      if (!line.starts_with(opening) || !line.ends_with(',')) continue;
      totals_.focus[line.substr(3, opening.size() - 6)] = line.substr(opening.size(), line.size() - opening.size() - 1);
      return line.clear();
    }
  }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    key_.assign(text, size);
    if (depth_ == 1) section_ = key_;
    return true;
  }

  bool StartObject() {
    if (++depth_ == 2 && in_kernels_) launch_ = {};
    if (depth_ == 2 && section_ == "workloads") totals_.workloads.emplace_back();
    if (depth_ == 3 && in_kernels_) part_ = part_named(key_);
    if (depth_ == 4) component_ = key_;
    return true;
  }

  bool EndObject(rapidjson::SizeType /*members*/) {
    if (depth_-- == 2 && in_kernels_) add_launch();
    part_ = Part::other;
    return true;
  }

  bool StartArray() {
    if (depth_ == 1) in_kernels_ = key_ == "kernels";
    return true;
  }

  bool EndArray(rapidjson::SizeType /*items*/) {
    if (depth_ == 1) in_kernels_ = false;
    return true;
  }

  bool Bool(bool value) {
    if (key_ == "partial") totals_.partial = value;
    if (key_ == "finished") launch_.finished = value;
    return true;
  }

  bool String(const char* text, rapidjson::SizeType /*size*/, bool /*copy*/) {
    if (section_ == "workloads" && key_ == "name") totals_.workloads.back().name = text;
    if (key_ == "workload") launch_.workload = text;
    if (key_ == "mode") totals_.mode = text;
    if (key_ == "host_code") totals_.host_code = text;
    if (key_ == "reason") totals_.reason = text;
    if (key_ == "name") launch_.name = text;
    if (key_ == "timing") launch_.timing = text;
    if (key_ == "device") launch_.device = text;
    if (key_ == "limited_by") launch_.occupancy.limited_by = text;
    return true;
  }

  bool Uint(unsigned value) { return Uint64(value); }

  bool Uint64(std::uint64_t value) {
    if (part_ == Part::counters) {
      if (totals_.kernels.empty()) totals_.counter_names.push_back(key_);
      counters_.push_back(value);
    } else if (part_ == Part::stalls) {
      launch_.stalls[key_] = static_cast<double>(value);
    } else if (section_ == "counters") {
      totals_.counters[key_] = static_cast<double>(value);
    } else if (section_ == "workloads") {
      if (key_ == "start_ns") totals_.workloads.back().start_ns = value;
      if (key_ == "time_ns") totals_.workloads.back().time_ns = value;
    } else if (std::uint64_t* field = number_named(key_)) {
      *field = value;
    }
    return true;
  }

  bool Double(double value) {
    if (section_ == "workloads" && key_ == "slowdown") totals_.workloads.back().slowdown = value;
    if (in_kernels_ && key_ == "total_nj") launch_.energy_nj = value;
    if (section_ == "energy" && key_ == "total_nj") totals_.energy_nj = value;
    if (section_ == "energy" && depth_ == 4) totals_.component_energies_nj[component_] += value;
    return true;
  }
  // NOLINTEND(readability-identifier-naming)

private:
  struct Launch {
    std::string name;
    std::string device;
    std::string workload;
    std::string timing;
    bool finished = true;
    double energy_nj = 0;
    std::uint64_t start_ns = 0;
    std::uint64_t end_ns = 0;
    std::uint64_t cycles = 0;
    std::uint64_t instructions = 0;
    Occupancy occupancy;
    CircuitFigures circuit;
    std::map<std::string, double> stalls;
  };

  // An object within a launch.
  enum class Part : std::uint8_t { counters, design, stalls, other };

  static Part part_named(std::string_view key) {
    if (key == "counters") return Part::counters;
    if (key == "design") return Part::design;
    return key == "stalls" ? Part::stalls : Part::other;
  }

  std::uint64_t* number_named(std::string_view key) {
    if (key == "time_ns") return &totals_.time_ns;
    if (key == "start_ns") return &launch_.start_ns;
    if (key == "end_ns") return &launch_.end_ns;
    if (key == "cycles") return &launch_.cycles;
    if (key == "instructions") return &launch_.instructions;
    if (key == "compute_units") return &launch_.occupancy.compute_units;
    if (key == "wavefront_slots") return &launch_.occupancy.wavefront_slots;
    if (key == "wavefronts_that_fit") return &launch_.occupancy.wavefronts_that_fit;
    if (key == "clock_hertz") return &launch_.circuit.clock_hertz;
    AreaRecord& area = part_ == Part::design ? launch_.circuit.design_area : launch_.circuit.area;
    if (key == "alms") return &area.alms;
    if (key == "ram_blocks") return &area.ram_blocks;
    if (key == "dsps") return &area.dsps;
    return nullptr;
  }

  // Launches are listed in order of finishing, so only each kernel's latest need be looked at.
  void note_overlaps(KernelTotals& kernel) {
    for (KernelTotals& other : totals_.kernels) {
      if (other.last_end_ns > launch_.start_ns) other.overlaps = kernel.overlaps = true;
    }
    kernel.last_end_ns = launch_.end_ns;
  }

  void add_launch() {
    const auto [position, is_new] =
        positions_.try_emplace({launch_.name, launch_.device, launch_.workload}, totals_.kernels.size());
    if (is_new)
      totals_.kernels.push_back({.name = launch_.name, .device = launch_.device, .workload = launch_.workload});
    KernelTotals& kernel = totals_.kernels[position->second];
    const std::uint64_t time_ns = launch_.end_ns - launch_.start_ns;
    note_overlaps(kernel);
    if (launch_.timing == "warm_up" || launch_.timing == "fast_forwarded") {
      ++kernel.uncounted;
      return counters_.clear();
    }
    ++kernel.launches;
    kernel.estimated += launch_.timing == "estimated" ? 1 : 0;
    kernel.unfinished += launch_.finished ? 0 : 1;
    kernel.time_ns += time_ns;
    kernel.energy_nj += launch_.energy_nj;
    kernel.cycles += launch_.cycles;
    kernel.instructions += launch_.instructions;
    for (const auto& [cause, cycles] : launch_.stalls) kernel.stalls[cause] += cycles;
    if (time_ns >= kernel.longest_launch_ns) {
      kernel.longest_launch_ns = time_ns;
      kernel.occupancy = launch_.occupancy;
      kernel.circuit = launch_.circuit;
    }
    kernel.counters.resize(totals_.counter_names.size());
    for (std::size_t index = 0; index < kernel.counters.size(); ++index) kernel.counters[index] += counters_.at(index);
    counters_.clear();
  }

  Totals totals_;
  std::map<std::array<std::string, 3>, std::size_t> positions_;  // in totals_.kernels, by name, device and workload
  Launch launch_;
  std::vector<std::uint64_t> counters_;
  std::string key_;
  std::string section_;    // the latest key at the top
  std::string component_;  // of the energy
  int depth_ = 0;          // in objects
  bool in_kernels_ = false;
  Part part_ = Part::other;
};

// The file as RapidJSON reads it: line by line, each shortened by the reader.
// NOLINTBEGIN(readability-identifier-naming)
class ShortenedLines : public rapidjson::StringStream {
public:
  ShortenedLines(std::istream& file, TotalsReader& reader)
      : rapidjson::StringStream(""), file_(file), reader_(reader) {}

  char Peek() { return *src_ != '\0' ? *src_ : next_line(); }
  char Take() { return Peek() == '\0' ? '\0' : *src_++; }

private:
  [[gnu::noinline]] char next_line() {
    src_ = "";
    if (!std::getline(file_, line_)) return '\0';
    reader_.take_focus(line_);
    reader_.take_counters(line_);
    src_ = line_.append("\n").c_str();
    return *src_;
  }

  std::istream& file_;
  TotalsReader& reader_;
  std::string line_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

Totals read_totals(const std::filesystem::path& statistics) {
  std::ifstream file(statistics, std::ios::binary);
  if (!file) throw Error("cannot read {}: {}", statistics.string(), std::strerror(errno));
  TotalsReader reader;
  ShortenedLines stream(file, reader);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse(stream, reader);
  if (result.IsError()) throw Error("{}: {}", statistics.string(), rapidjson::GetParseError_En(result.Code()));
  return reader.take();
}

}  // namespace triveni::cli
