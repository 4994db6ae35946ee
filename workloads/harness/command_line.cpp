#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <optional>
#include <string_view>

#include "workloads/harness/dump.hpp"
#include "workloads/harness/failure.hpp"
#include "workloads/harness/job.hpp"

namespace workload {
namespace {

struct Request {
  int size = 0;
  const char* test = nullptr;
  const char* dump_path = nullptr;
  bool help = false;
};

void print_usage(std::FILE* stream, const Usage& usage) {
  std::fprintf(stream, "usage: %s [SIZE]%s [--dump FILE]\n", name, usage.tests.empty() ? "" : " [TEST]");
  std::fprintf(stream, "  SIZE  the number of %s, from 1 to %d (default %d)\n", usage.size_counts, usage.largest_size,
               usage.default_size);
  if (usage.tests.empty()) return;
  std::fputs("  TEST  one of", stream);
  for (const char* test : usage.tests) std::fprintf(stream, " %s", test);
  std::fputs(" (default: all)\n", stream);
}

int parse_size(const char* word, int largest) {
  char* end = nullptr;
  const long size = std::strtol(word, &end, 10);
  if (*end != '\0' || size < 1 || size > largest) fail("'%s' is not a size from 1 to %d", word, largest);
  return static_cast<int>(size);
}

bool is_test(std::string_view word, const Usage& usage) {
  for (const char* test : usage.tests) {
    if (word == test) return true;
  }
  return false;
}

Request parse(int argc, char** argv, const Usage& usage) {
  Request request;
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (word == "--help" || word == "-h") {
      request.help = true;
    } else if (word == "--dump") {
      request.dump_path = argv[++i];
      if (request.dump_path == nullptr || *request.dump_path == '\0') fail("--dump needs a file name");
    } else if (request.test == nullptr && is_test(word, usage)) {
      request.test = argv[i];
    } else if (request.size == 0 && !word.starts_with("--")) {
      request.size = parse_size(argv[i], usage.largest_size);
    } else {
      fail("unexpected argument '%s'", argv[i]);
    }
  }
  if (request.size == 0) request.size = usage.default_size;
  return request;
}

int execute(const Request& request, void (*run)(Job&)) {
  try {
    std::optional<Dump> dump;
    if (request.dump_path != nullptr) dump.emplace(request.dump_path);
    Job job(request.size, request.test, dump ? &*dump : nullptr);
    run(job);
    if (dump) dump->commit();
    return job.conclude() ? 0 : 1;
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "%s %d: the host has too little memory for this size\n", name, request.size);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s %d: %s\n", name, request.size, error.what());
  }
  return 1;
}

}  // namespace

int run_workload(int argc, char** argv, const Usage& usage, void (*run)(Job&)) {
  Request request;
  try {
    request = parse(argc, argv, usage);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name, error.what());
    print_usage(stderr, usage);
    return 2;
  }
  if (!request.help) return execute(request, run);
  print_usage(stdout, usage);
  return 0;
}

}  // namespace workload
