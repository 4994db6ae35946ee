#include "tests/isa/lane_oracle.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace triveni::gcn {
namespace {

constexpr unsigned result_register = 8;
constexpr u64 untouched = 0x5555'5555'5555'5555;

void substitute(std::string& line, const std::string& name, const std::string& text) {
  for (std::size_t at = line.find(name); at != std::string::npos; at = line.find(name))
    line.replace(at, name.size(), text);
}

std::string registers_text(unsigned first, unsigned bytes) {
  return bytes == 8 ? fmt::format("v[{}:{}]", first, first + 1) : fmt::format("v{}", first);
}

}  // namespace

bool LaneOracle::check_once(const Case& each, const Code& code, Rig& rig, Random& random, LaneMask active) const {
  std::array<Sources, wavefront_size> inputs{};
  LaneMask lowest_bits = 0;
  for (unsigned lane = 0; lane < wavefront_size; ++lane) {
    for (unsigned index = 0; index < 3; ++index) {
      inputs[lane][index] = each.source_bytes[index] == 8 ? awkward_qword(random) : awkward_dword(random);
      if (index > 0 && random() % 16 == 0) inputs[lane][index] = inputs[lane][index - 1];
      rig.set(2 * index, lane, inputs[lane][index], 2);
    }
    lowest_bits |= (inputs[lane][2] & 1) << lane;
    rig.set(result_register, lane, untouched, 2);
  }
  rig.wavefront.set_scalar_pair(2, lowest_bits);
  rig.wavefront.mode.bits = mode_;
  rig.set_exec(active);
  rig.run(code);

  const bool is_mask = each.result_bytes == 1;
  for (unsigned lane = 0; lane < wavefront_size; ++lane) {
    const u64 found =
        is_mask ? rig.wavefront.scalar_pair(0) >> lane & 1 : rig.get(result_register, lane, each.result_bytes / 4);
    const u64 inactive = is_mask ? 0 : untouched >> (64 - 8 * each.result_bytes);
    const u64 expected = (active >> lane & 1) != 0 ? each.expected(inputs[lane]) : inactive;
    if (found == expected) continue;
    ADD_FAILURE() << fmt::format("{} on {:#x} gives {:#x}, not {:#x}, at level {} in mode {:#x}", each.line,
                                 fmt::join(inputs[lane], ", "), found, expected, static_cast<int>(rig.level), mode_);
    return false;
  }
  return true;
}

void LaneOracle::check() const {
  std::vector<std::string> lines;
  for (const Case& each : cases_) {
    std::string& line = lines.emplace_back(each.line);
    substitute(line, "$d", registers_text(result_register, each.result_bytes));
    substitute(line, "$m", "s[0:1]");
    substitute(line, "$i", "s[2:3]");
    for (unsigned index = 0; index < 3; ++index)
      substitute(line, {'$', "abc"[index]}, registers_text(2 * index, each.source_bytes[index]));
  }
  const std::vector<Code> codes = testing::assemble_each(lines);
  const std::vector<HostLevel> levels = host_levels();
  Random random(3);
  Rig rig;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    for (unsigned turn = 0; turn < 48; ++turn) {
      rig.level = levels[turn % levels.size()];
      if (!check_once(cases_[index], codes[index], rig, random, turn % 8 == 7 ? random() : all_lanes)) break;
    }
  }
}

}  // namespace triveni::gcn
