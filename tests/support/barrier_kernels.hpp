// Kernels with barriers, for a device that must build its own. Each takes a buffer of 4,096 words.
#pragma once

#include <fmt/format.h>

#include <random>
#include <string>
#include <vector>

namespace triveni::testing {

// Makes race-free kernels that nest barriers in loops, branches and calls. The variables u and v are the same for all
// items of a group; a, b and the array are each item's own.
class KernelWriter {
public:
  explicit KernelWriter(std::uint32_t seed) : random_(seed) {}

  std::string program(int kernels) {
    std::string text = R"(
      #define LANE (get_local_id(1) * get_local_size(0) + get_local_id(0))
      uint swap(local uint* shared, uint value, uint distance) {
        shared[LANE] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = shared[(LANE + distance) % (get_local_size(0) * get_local_size(1))];
        barrier(CLK_LOCAL_MEM_FENCE);
        return value;
      })";
    for (int number = 0; number < kernels; ++number) {
      text += fmt::format(R"(
        kernel void k{}(global uint* restrict cells) {{
          local uint shared[128];
          uint u = cells[4000 + get_group_id(0)] >> 8, v = 3, a = cells[get_global_linear_id()], b = get_local_id(0);
          uint array[4] = {{1, 2, a, b}};
          {}
          cells[get_global_linear_id()] = a + 3 * b + 5 * u + 7 * v + array[a % 4];
        }})",
                          number, statements(3, true, false));
    }
    return text;
  }

private:
  std::string one_of(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }

  std::string value(bool uniform) {
    const auto term = [&] {
      return uniform ? one_of({"u", "v", "(u >> 3)", "5", "(uint)get_group_id(0)"})
                     : one_of({"a", "b", "u", "v", "(a >> 7)", "array[b % 4]", "(uint)get_local_id(1)"});
    };
    const std::vector parts{term(), one_of({"+", "^", "* 3 -"}), term()};
    return fmt::format("({})", fmt::join(parts, " "));
  }

  std::string statements(int depth, bool all_items, bool in_loop) {
    std::string text;
    for (auto count = 2 + random_() % 2; count > 0; --count) text += statement(depth, all_items, in_loop) + "\n";
    return text;
  }

  std::string statement(int depth, bool all_items, bool in_loop) {
    const bool uniform = all_items && random_() % 4 != 0;
    const std::string own = one_of({"a", "b", "array[a % 4]"});
    const std::string operand = value(uniform);
    switch (random_() % (depth > 0 ? 9 : 5)) {
      case 0: return fmt::format("{} += {};", uniform ? one_of({"u", "v"}) : own, operand);
      case 1:
        return fmt::format("{{ uint t = {0}; {0} = {1}; {1} = t + 1; }}", uniform ? "u" : "a", uniform ? "v" : "b");
      case 2:
        if (in_loop) return fmt::format("if ({} % 3 == 0) {};", value(all_items), one_of({"break", "continue"}));
        [[fallthrough]];
      case 3:
      case 4:
        return all_items ? fmt::format("{{ uint t = swap(shared, a ^ b, {} % 9); {} += t; }}", operand, own)
                         : own + "++;";
      case 5:
      case 6: {
        const std::string taken = statements(depth - 1, uniform, in_loop && uniform == all_items);
        return fmt::format("if ({} & 2) {{ {} }} else {{ {} }}", operand, taken, statement(depth - 1, uniform, false));
      }
      default:
        return fmt::format("for (uint left = {} % 4; left > 0; --left) {{ {} }}", operand,
                           statements(depth - 1, uniform, true));
    }
  }

  std::mt19937 random_;
};

inline constexpr const char* awkward_kernels = R"(
  #define ID get_global_id(0)
  #define LANE get_local_id(0)
  kernel void some_return_early(global uint* cells) {
    local uint shared[16];
    if (LANE >= 11) return;
    uint sum = 0;
    for (int round = 0; round < 3; ++round) {
      shared[LANE] = cells[ID] + sum;
      barrier(CLK_LOCAL_MEM_FENCE);
      sum += shared[10 - LANE];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    cells[ID] = sum;
  }
  kernel void until_none_changes(global uint* cells) {
    volatile local int changed;
    uint value = cells[ID], rounds = 0;
    do {
      barrier(CLK_LOCAL_MEM_FENCE);
      changed = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (value > 1000) { value /= 7; changed = 1; }
      barrier(CLK_LOCAL_MEM_FENCE);
      ++rounds;
    } while (changed);
    cells[ID] = value + 1000 * rounds;
  }
  kernel void restricted(global uint* restrict cells) {
    const uint before = cells[get_group_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (LANE == 9) cells[get_group_id(0)] = 5;
    barrier(CLK_GLOBAL_MEM_FENCE);
    cells[100 + ID] = before + cells[get_group_id(0)];
  }
  kernel void calls_a_kernel(global uint* cells) {
    restricted(cells);
    restricted(cells + 200);
  }
  kernel void copies(global uint3* cells) {
    local uint3 shared[16];
    event_t event = async_work_group_strided_copy(shared, cells + get_group_id(0), 16, 4, 0);
    wait_group_events(1, &event);
    ((global uint*)cells)[1000 + ID] = shared[15 - LANE].z;
  }
  kernel void together(global uint* cells) {
    const uint x = cells[ID];
    global uint* out = cells + 100 + 8 * ID;
    out[0] = work_group_reduce_add(x);
    out[1] = work_group_scan_inclusive_max(x);
    out[2] = work_group_scan_exclusive_min((int)x);
    out[3] = work_group_broadcast(x, 5);
    out[4] = work_group_scan_exclusive_add((float)(x % 100));
    out[5] = work_group_reduce_min((long)x << 20) >> 20;
    out[6] = !work_group_any(x % 16 == 0);
    out[7] = !work_group_all(x % 32);
  })";

}  // namespace triveni::testing
