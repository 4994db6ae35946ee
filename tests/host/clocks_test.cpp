// A sleep of an hour that really slept would run into the test's time limit.
#include <poll.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <threads.h>

#include <array>
#include <random>
#include <thread>

#include "sim/host/real.hpp"
#include "tests/host/preloaded.hpp"

namespace triveni::testing {
namespace {

using namespace std::chrono_literals;

constexpr time_t start_of_time = 1389657600;

TEST(Clocks, AreRealWhenTheLibraryIsOnlyLinked) {
  EXPECT_GT(time(nullptr), start_of_time + 10 * 365 * 86400);
  const auto start = host::real_time();
  usleep(2000);
  EXPECT_GE(host::real_time() - start, 2ms);
}

TEST(Clocks, ShowAnyProgramTheFixedEpoch) {
  EXPECT_EQ(run_preloaded({"date", "-u", "+%F %T"}).output, "2014-01-14 00:00:00\n");
}

PRELOADED_TEST(Clocks, AllMoveTogether) {
  sleep(3600);
  timeval day{};
  timespec utc{};
  rusage usage{};
  tms ticks{};
  gettimeofday(&day, nullptr);
  timespec_get(&utc, TIME_UTC);
  getrusage(RUSAGE_SELF, &usage);
  times(&ticks);
  EXPECT_EQ(time(nullptr), start_of_time + 3600);
  EXPECT_EQ(day.tv_sec, start_of_time + 3600);
  EXPECT_EQ(utc.tv_sec, start_of_time + 3600);
  EXPECT_EQ(clock() / CLOCKS_PER_SEC, 3600);
  EXPECT_EQ(usage.ru_utime.tv_sec, 3600);
  EXPECT_EQ(ticks.tms_utime, 3600 * sysconf(_SC_CLK_TCK));
}

PRELOADED_TEST(Clocks, EndABusyWait) {
  const auto end = std::chrono::steady_clock::now() + 1ms;
  int reads = 1;
  while (std::chrono::steady_clock::now() < end) ++reads;
  EXPECT_EQ(reads, 1ms / 25ns);
}

PRELOADED_TEST(Clocks, AreRealAndFreeInsideTheSimulator) {
  const double seconds = seconds_of([] {
    const host::Inside inside;
    usleep(1000);
    EXPECT_GT(time(nullptr), start_of_time + 10 * 365 * 86400);
  });
  EXPECT_DOUBLE_EQ(seconds, 25e-9);
}

PRELOADED_TEST(Sleeps, TakeSimulatedTimeOnly) {
  const timespec hour{3600, 0};
  timeval also_an_hour{3600, 0};
  EXPECT_NEAR(seconds_of([&] { nanosleep(&hour, nullptr); }), 3600, 1e-6);
  EXPECT_NEAR(seconds_of([&] { thrd_sleep(&hour, nullptr); }), 3600, 1e-6);
  EXPECT_NEAR(seconds_of([&] { select(0, nullptr, nullptr, nullptr, &also_an_hour); }), 3600, 1e-6);
  EXPECT_NEAR(seconds_of([] { poll(nullptr, 0, 3'600'000); }), 3600, 1e-6);
  EXPECT_NEAR(seconds_of([] { usleep(1'500'000); }), 1.5, 1e-6);
  EXPECT_NEAR(seconds_of([] { std::this_thread::sleep_until(std::chrono::system_clock::now() + 1h); }), 3600, 1e-6);
}

PRELOADED_TEST(Sleeps, OnAFileThatStaysSilentMoveTheClockToo) {
  std::array<int, 2> ends{};
  pipe(ends.data());
  pollfd silent{.fd = ends[0], .events = POLLIN};
  EXPECT_NEAR(seconds_of([&] { EXPECT_EQ(poll(&silent, 1, 2), 0); }), 2e-3, 1e-6);
}

PRELOADED_TEST(Sleeps, RefuseABadDuration) {
  const timespec bad{0, 1'000'000'000};
  EXPECT_EQ(nanosleep(&bad, nullptr), -1);
  EXPECT_EQ(errno, EINVAL);
}

PRELOADED_TEST(Randomness, AndTheProcessorCountAreTheSameOnEveryHost) {
  // The first outputs of SplitMix64 from a seed of zero.
  std::uint64_t word = 0;
  getentropy(&word, sizeof word);
  EXPECT_EQ(word, 0xe220a8397b1dcdaf);
  EXPECT_EQ(std::random_device()(), 0xa1b965f4);
  EXPECT_EQ(std::thread::hardware_concurrency(), 4);
  EXPECT_EQ(run_program({"env", "-u", "OMP_NUM_THREADS", "nproc"}).output, "4\n");
}

}  // namespace
}  // namespace triveni::testing
