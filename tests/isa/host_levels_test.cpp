#include <gtest/gtest.h>
#include <xmmintrin.h>

#include <cstring>
#include <set>

#include "sim/core/error.hpp"
#include "tests/isa/corpus.hpp"
#include "tests/isa/rig.hpp"

namespace triveni::gcn {
namespace {

// Runs an instruction up to its visit to memory, and returns all that it left behind.
std::string outcome_at(HostLevel level, const Code& code, const Rig& start, Rig& rig) {
  std::memcpy(rig.vectors.data(), start.vectors.data(), 256 * sizeof(VectorRegister));
  std::memcpy(rig.lds.data(), start.lds.data(), start.lds.size());
  rig.wavefront = start.wavefront;
  rig.wavefront.vectors = rig.vectors;
  rig.wavefront.lds = rig.lds;
  std::string outcome;
  const auto note = [&](const void* bytes, std::size_t size) { outcome.append(static_cast<const char*>(bytes), size); };
  const Instruction instruction = decode(code, level);
  try {
    const FloatEnvironment environment;
    if (instruction.unit == Unit::vector_memory && instruction.control == Control::none) {
      rig.access = start.access;
      begin_access(instruction, rig.wavefront, rig.access);
      finish_access(rig.access, rig.wavefront);
      for (const LaneMask& mask : {rig.access.lanes, rig.access.follows, rig.access.repeats}) note(&mask, sizeof mask);
      note(&rig.access.addresses, sizeof rig.access.addresses);
      note(&rig.access.data, sizeof rig.access.data);
    } else {
      execute(instruction, rig.wavefront);
    }
  } catch (const Error& error) {
    return error.what();
  }
  note(rig.vectors.data(), 256 * sizeof(VectorRegister));
  note(rig.lds.data(), rig.lds.size());
  note(&rig.wavefront.scalars, sizeof rig.wavefront.scalars);
  return outcome;
}

void scramble(Rig& rig, Random& random, unsigned round) {
  for (unsigned first = 0; first < 256; first += 2) {
    for (unsigned lane = 0; lane < wavefront_size; ++lane) {
      // Floats, doubles, or addresses in the LDS.
      const u64 dwords = u64{awkward_dword(random)} << 32 | awkward_dword(random);
      rig.set(first, lane,
              round % 3 == 0   ? dwords
              : round % 3 == 1 ? awkward_qword(random)
                               : dwords & 0x1fff00001fff,
              2);
    }
  }
  for (u32& scalar : rig.wavefront.scalars) scalar = awkward_dword(random);
  for (std::byte& byte : rig.lds) byte = static_cast<std::byte>(random());
  rig.wavefront.scalars[operand::m0] = round % 2 == 0 ? ~0U : 3;
}

TEST(HostLevels, AllGiveTheSameBitsInEveryMode) {
  if (best_host_level() == HostLevel::baseline) GTEST_SKIP() << "this host has only one level";
  std::vector<std::string> mnemonics = testing::kaveri_mnemonics();
  std::erase_if(mnemonics,
                [](const std::string& name) { return name.starts_with("s_") || name.starts_with("image_"); });
  const auto corpus = testing::make_corpus(mnemonics, 1);
  Random random(2);
  Rig start;
  Rig rig;
  std::set<std::string> differing;
  for (unsigned round = 0; round < 12; ++round) {
    scramble(start, random, round);
    for (const testing::Sample& sample : corpus) {
      start.set_exec(random() % 2 == 0 ? all_lanes : random());
      start.wavefront.mode.bits = round < 3 ? Mode{}.bits : random() % 0x400;
      const std::string best = outcome_at(best_host_level(), sample.code, start, rig);
      for (const HostLevel level : host_levels()) {
        if (level == best_host_level() || outcome_at(level, sample.code, start, rig) == best) continue;
        if (!differing.insert(sample.mnemonic).second) continue;
        ADD_FAILURE() << fmt::format("{} differs at level {} in mode {:#x}", sample.text, static_cast<int>(level),
                                     start.wavefront.mode.bits);
      }
    }
  }
}

TEST(FloatEnvironment, IgnoresAndRestoresTheProgramsOwn) {
  const Code code = testing::assemble({"v_add_f32 v0, 1.0, v0", "v_rcp_f64 v[2:3], 0"});
  Rig rig;
  rig.set(0, 0, std::bit_cast<u32>(0x1p-30F));
  const unsigned before = _mm_getcsr();
  const unsigned rounding_up_with_traps = 0x4000 | (0x1f80 & ~0x200);
  _mm_setcsr(rounding_up_with_traps);
  rig.run(code);
  const unsigned after = _mm_getcsr();
  _mm_setcsr(before);
  EXPECT_EQ(after, rounding_up_with_traps);
  EXPECT_EQ(rig.get(0, 0), std::bit_cast<u32>(1.0F));
}

}  // namespace
}  // namespace triveni::gcn
