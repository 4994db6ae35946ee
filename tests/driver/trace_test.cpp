#include <gmock/gmock.h>

#include <random>

#include "sim/driver/trace/recorder.hpp"
#include "sim/driver/trace/replay.hpp"
#include "sim/driver/trace/spool.hpp"
#include "tests/driver/fake_driver.hpp"
#include "tests/driver/trace_spoiler.hpp"
#include "tests/support/shell.hpp"

namespace triveni::driver {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

bool wait_for(Driver& driver, CommandId command, Time patience = never) {
  return driver.run({&command, 1}, patience) == Outcome::finished;
}

Command kernel(Address target, std::uint32_t size, std::vector<CommandId> after = {}) {
  return {Launch{.code = target, .kernel = "k", .grid = {size, 1, 1}}, std::move(after)};
}

// Waits for a command in one of the ways in which programs do.
void wait_somehow(Driver& driver, CommandId command, std::mt19937& random) {
  const Time pause = 1 + random() % 300;
  switch (random() % 5) {
    case 0: wait_for(driver, command); break;
    case 1:
      while (!wait_for(driver, command, 7)) {
      }
      break;
    case 2:
      while (!wait_for(driver, command, 7)) driver.run({}, pause);
      break;
    case 3:  // asks a few times, whatever the answer
      for (int round = 0; round < 3; ++round) {
        wait_for(driver, command, 2);
        driver.run({}, pause % 20);
      }
      wait_for(driver, command);
      break;
    default: driver.run({}, pause);
  }
}

// The same calls for the same seed, but for how often it polls.
void random_program(Driver& driver, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::byte> data(256);
  std::ranges::generate(data, [&] { return static_cast<std::byte>(random()); });
  const Address code = driver.load_code(data);
  const Address buffer = driver.allocate(1024);
  std::ranges::copy(data, driver.view(buffer + 512, data.size()).begin());
  driver.publish(buffer + 512, data.size());
  CommandId last = driver.submit({Marker{}});
  for (int step = 0; step < 12; ++step) {
    const Extent box{1 + random() % 8, 1 + random() % 3, 1 + random() % 2};
    const Address place = buffer + random() % 600;
    if (random() % 2 == 0) last = driver.submit({Read{{place, 16, 64}, {data.data(), 8, 32}, box}, {last}});
    if (random() % 2 == 0) last = driver.submit({Write{{data.data(), 9, 40}, {place + 3, 20, 70}, box}, {last}});
    last = driver.submit(kernel(place, 1 + random() % 20, {last}));
    wait_somehow(driver, last, random);
  }
  driver.release(code);
  wait_for(driver, last);
}

class Trace : public ::testing::Test {
protected:
  template <typename Program>
  void record(Program program, const std::string& cut_short_by = {}) {
    Recorder recorder(original, path, {}, untimed);
    program(recorder);
    recorder.close(cut_short_by);
  }

  std::string refusal_of(std::string_view content) {
    FakeDriver machine(1);
    try {
      replay(folder.write("bad.trace", content), machine);
    } catch (const Error& error) {
      EXPECT_THAT(machine.history, IsEmpty());
      return error.what();
    }
    return "accepted";
  }

  testing::ScratchFolder folder;
  std::string path = folder / "run.trace";
  RecordedProgram untimed;
  FakeDriver original{100};
  FakeDriver copy{100};
};

TEST_F(Trace, ReplaysAsTheProgramWouldRunOnAFasterOrSlowerMachine) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    original = FakeDriver(100);
    record([&](Driver& driver) { random_program(driver, seed); });
    for (const Time unit_time : {100, 3, 41, 977}) {
      SCOPED_TRACE(fmt::format("seed {}, unit time {}", seed, unit_time));
      FakeDriver direct(unit_time);
      FakeDriver replayed(unit_time);
      random_program(direct, seed);
      ASSERT_THAT(replay(path, replayed).warnings, IsEmpty());
      ASSERT_EQ(replayed.history, direct.history);
      ASSERT_EQ(replayed.now(), direct.now());
      ASSERT_TRUE(replayed.memory == direct.memory);
    }
  }
}

TEST_F(Trace, FinishesWhatASlowerMachineStillRunsAtTheProgramsExit) {
  const auto launch_and_sleep = [](Driver& driver) {
    const CommandId command = driver.submit(kernel(driver.allocate(1), 1));
    driver.run({}, 500);
    return command;
  };
  record(launch_and_sleep);
  FakeDriver direct(1000);
  FakeDriver replayed(1000);
  wait_for(direct, launch_and_sleep(direct));
  replay(path, replayed);
  EXPECT_EQ(replayed.now(), direct.now());
}

TEST_F(Trace, StoresALongPollingLoopInAFewBytes) {
  record([](Driver& driver) {
    const CommandId command = driver.submit(kernel(driver.allocate(1), 1000));
    while (!wait_for(driver, command, 3)) driver.run({}, 2);
  });
  EXPECT_LT(std::filesystem::file_size(path), 400);
}

TEST_F(Trace, KeepsTheBytesOfWritesThatCompleteOutOfOrderOrNever) {
  std::array<std::byte, 4> data{};
  record([&](Driver& driver) {
    const Address buffer = driver.allocate(16);
    const auto write = [&](Address offset, std::vector<CommandId> after) {
      return driver.submit({Write{{data.data()}, {buffer + offset}, {data.size()}}, std::move(after)});
    };
    const std::array gates{driver.submit({Gate{}}), driver.submit({Gate{}}), driver.submit({Gate{}})};
    const CommandId late = write(0, {gates[0]});
    write(4, {gates[1]});
    write(8, {gates[2]});
    data.fill(std::byte{5});
    wait_for(driver, write(12, {}));
    data.fill(std::byte{6});
    driver.open_gate(gates[2], false);
    driver.open_gate(gates[0], true);
    wait_for(driver, late);
  });
  replay(path, copy);
  EXPECT_EQ(copy.history, original.history);
  EXPECT_TRUE(copy.memory == original.memory);
  EXPECT_EQ(copy.memory[16], std::byte{6});
}

TEST_F(Trace, WarnsOfOtherDataAndOfARecordingCutShort) {
  std::byte result{};
  record(
      [&](Driver& driver) {
        const Address buffer = driver.allocate(1);
        wait_for(driver, driver.submit({Read{{buffer}, {&result}, {1}}, {driver.submit(kernel(buffer, 1))}}));
      },
      "interrupted");
  copy.kernel_result = std::byte{2};
  const Replayed replayed = replay(path, copy);
  EXPECT_TRUE(replayed.cut_short);
  EXPECT_THAT(replayed.warnings, ElementsAre(HasSubstr("cut short: interrupted"), HasSubstr("1 of 1 reads")));
}

TEST_F(Trace, AppearsOnlyWhenClosed) {
  {
    Recorder recorder(original, path, {}, untimed);
    random_program(recorder, 1);
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(Trace, IsRefusedBeforeAnySimulationIfDamaged) {
  record([](Driver& driver) { wait_for(driver, driver.submit(kernel(driver.allocate(1), 1))); });
  const std::string good = folder.read("run.trace");
  EXPECT_THAT(refusal_of(""), HasSubstr("bad.trace: not a trace: the file is empty"));
  EXPECT_THAT(refusal_of("system: kaveri\n"), HasSubstr("not a trace"));
  EXPECT_THAT(refusal_of(std::string(good).erase(13, 1)), HasSubstr("line ends"));
  EXPECT_THAT(refusal_of(std::string(good).replace(16, 1, "\4")), HasSubstr("version 4"));
  EXPECT_THAT(refusal_of(good + good), HasSubstr("more after its end"));
  for (std::size_t place = 1; place < good.size(); ++place) {
    EXPECT_THAT(refusal_of(good.substr(0, place)), AllOf(HasSubstr("truncated"), HasSubstr(std::to_string(place))));
    std::string flipped = good;
    flipped[place] ^= static_cast<char>(1 << place % 8);
    EXPECT_THAT(refusal_of(flipped), HasSubstr("bad.trace: "));
  }
}

TEST_F(Trace, WithRightChecksumsAndWrongContentGivesAnErrorAtWorst) {
  record([](Driver& driver) { random_program(driver, 1); });
  TraceSpoiler spoiler(path);
  int refused = 0;
  for (int attempt = 0; attempt < 400; ++attempt) {
    spoiler.write(path, 1 + attempt % 3);
    try {
      FakeDriver machine(1);
      replay(path, machine);
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("run.trace: "));
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, 390);
}

TEST(Spool, GivesBackWhatWentInHoweverFarItsEndsAreApart) {
  std::mt19937 sizes(1);
  std::minstd_rand written;
  std::minstd_rand expected;
  trace::Spool spool;
  std::size_t held = 0;
  for (int step = 0; step < 60; ++step) {
    const bool writes = step < 40 && sizes() % 3 != 0;
    std::vector<std::byte> bytes(std::min<std::size_t>(sizes() % 400'000, writes ? SIZE_MAX : held));
    std::ranges::generate(bytes, [&] { return static_cast<std::byte>(writes ? written() : expected()); });
    if (writes) {
      spool.write(bytes);
      held += bytes.size();
    } else {
      std::vector<std::byte> actual(bytes.size());
      spool.read(actual);
      held -= bytes.size();
      ASSERT_TRUE(actual == bytes) << "step " << step;
    }
    ASSERT_EQ(spool.empty(), held == 0);
  }
}

}  // namespace
}  // namespace triveni::driver
