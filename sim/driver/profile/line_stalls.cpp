#include "sim/driver/profile/line_stalls.hpp"

#include <charconv>
#include <filesystem>

#include "sim/driver/profile/line_directives.hpp"
#include "sim/fpga/image.hpp"

namespace triveni::driver {

void LineStalls::add_program(Address address, std::span<const std::byte> file) {
  gcn::Sources sources = gcn::sources_in(file);
  if (fpga::is_for_fpga(file)) {
    fpga::Image image = fpga::decode_image(file);
    for (const auto& kernel : image.program.kernels) images_[kernel.name] = address;
    sources = std::move(image.sources);
  }
  Program& program = programs_[address] = {};
  for (const auto& [name, text] : follow_line_directives(sources)) {
    if (!text_numbers_.contains(text)) {
      if (source_bytes_ + text.size() > most_source_bytes) continue;
      source_bytes_ += text.size();
      texts_.push_back(&text_numbers_.emplace(text, texts_.size()).first->first);
    }
    program[name] = text_numbers_.at(text);
  }
  // Other code may have been at these addresses, or have had these names.
  for (auto& [name, kernel] : kernels_) {
    kernel.by_pc.clear();
    kernel.by_source.clear();
  }
}

void LineStalls::add(const StallRecord& stall) {
  Kernel& kernel = kernel_of(stall.kernel);
  Causes*& causes = stall.source.empty() ? kernel.by_pc[stall.pc] : kernel.by_source[std::string(stall.source)];
  if (causes == nullptr) causes = &kernel.lines[line_of(stall)];
  auto cause = causes->find(stall.cause);
  if (cause == causes->end()) cause = causes->emplace(stall.cause, 0).first;
  cause->second += stall.cycles;
}

LineStalls::Kernel& LineStalls::kernel_of(const KernelRecord& record) {
  if (latest_.second == nullptr || latest_.first != record.number) {
    latest_ = {record.number, &kernels_[{record.name, record.device}]};
  }
  return *latest_.second;
}

LineStalls::Line LineStalls::line_of(const StallRecord& stall) const {
  const std::string source = stall.pc == 0 ? std::string(stall.source) : simulation_.locate(stall.pc).source;
  const std::size_t colon = source.rfind(':');
  if (colon == std::string::npos) return {};
  Line line{.file = std::filesystem::path(source.substr(0, colon)).filename()};
  std::from_chars(source.data() + colon + 1, source.data() + source.size(), line.number);
  const Program* program = program_of(stall);
  if (program != nullptr && program->contains(line.file)) line.text = program->at(line.file);
  return line;
}

const LineStalls::Program* LineStalls::program_of(const StallRecord& stall) const {
  const auto image = images_.find(stall.kernel.name);
  const auto after = programs_.upper_bound(stall.pc == 0 && image != images_.end() ? image->second : stall.pc);
  return after == programs_.begin() ? nullptr : &std::prev(after)->second;
}

void LineStalls::write(JsonWriter& json) const {
  std::map<Text, std::size_t> places;  // of the texts that are used
  std::vector<Text> used;
  const auto write_line = [&](const Line& line, const Causes& causes) {
    json.StartObject();
    json.member("file", line.file);
    json.member("line", line.number);
    if (line.text && places.emplace(*line.text, used.size()).second) used.push_back(*line.text);
    if (line.text) json.member("source", places.at(*line.text));
    json.Key("cycles");
    json.StartObject();
    for (const auto& [cause, cycles] : causes) json.member(cause.c_str(), cycles);
    json.EndObject();
    json.EndObject();
  };
  json.Key("stalls");
  json.StartArray();
  for (const auto& [name, kernel] : kernels_) {
    json.StartObject();
    json.member("kernel", name.first);
    json.member("device", name.second);
    json.Key("lines");
    json.StartArray();
    for (const auto& [line, causes] : kernel.lines) write_line(line, causes);
    json.EndArray();
    json.EndObject();
  }
  json.EndArray();
  json.Key("sources");
  json.StartArray();
  for (const Text text : used) json.text(*texts_[text]);
  json.EndArray();
}

}  // namespace triveni::driver
