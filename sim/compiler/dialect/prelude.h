// Intel's FPGA dialect in plain OpenCL C. This comes before each source, and plugin.cpp puts its macros where the
// dialect has syntax of its own. The back end gives the __fpga functions their meaning.
#pragma triveni_fpga_dialect

// The plugin takes over after the first token.
bool __fpga_channel(const __constant void* end, __private void* element, int reads, int waits);

#undef __AMDGCN__
#undef __AMDGPU__
#undef __AMD__
#define ALTERA_CL 1
#define INTELFPGA_CL 1
#define CLK_CHANNEL_MEM_FENCE 8

// These carry options to the link.
#if defined __TRIVENI_RELAXED__ || defined __FAST_RELAXED_MATH__
__attribute__((weak)) void __fpga_relaxed(void) {}
#endif
#ifdef __TRIVENI_BANKED__
__attribute__((weak)) void __fpga_banked(void) {}
#endif
#ifdef __TRIVENI_UNCACHED__
__attribute__((weak)) void __fpga_uncached(void) {}
#endif

#define __fpga_attribute(name, ...) annotate("fpga." #name, ##__VA_ARGS__)
#define __fpga_local_variables _Pragma("triveni_local_variables")
#define __fpga_reg(...) (__VA_ARGS__)
int get_compute_id(int axis) __attribute__((const));

// A channel is a constant, so that it may stand at file scope in every version of the language.
#define __fpga_channel_keyword __attribute__((__fpga_attribute(channel))) __constant
#define __fpga_channel_value = {}

#define __fpga_read(end, waits, outcome)                  \
  ({                                                      \
    __typeof_unqual__(end) __element;                     \
    outcome __fpga_channel(&(end), &__element, 1, waits); \
    __element;                                            \
  })
#define __fpga_write(end, waits, ...)                 \
  ({                                                  \
    __typeof_unqual__(end) __element = (__VA_ARGS__); \
    __fpga_channel(&(end), &__element, 0, waits);     \
  })
#define read_channel_intel(end) __fpga_read(end, 1, )
#define read_channel_nb_intel(end, valid) __fpga_read(end, 0, *(valid) =)
#define write_channel_intel(end, ...) ((void)__fpga_write(end, 1, __VA_ARGS__))
#define write_channel_nb_intel(end, ...) __fpga_write(end, 0, __VA_ARGS__)
#define read_channel_altera read_channel_intel
#define read_channel_nb_altera read_channel_nb_intel
#define write_channel_altera write_channel_intel
#define write_channel_nb_altera write_channel_nb_intel

// A loop's pragma becomes calls at the start of its body.
void __fpga_loop(const __constant char* pragma, long number);
#define __fpga_pragma(name, ...)                \
  if (__fpga_loop(#name, __VA_ARGS__ + 0), 0) { \
  } else
#define __fpga_clause_safelen(length) +0), __fpga_loop("safelen", (length)
#define __fpga_clause_array(name) +0), __fpga_array(name), __fpga_loop("array", 0

#define __fpga_pointer_functions(space)                                              \
  void __fpga_array(const volatile space void* array) __attribute__((overloadable)); \
  space void* __fpga_unit(const volatile space void* p, int hint, int cache_bytes) __attribute__((overloadable, const))
__fpga_pointer_functions(__global);
__fpga_pointer_functions(__constant);
__fpga_pointer_functions(__local);
__fpga_pointer_functions(__private);
#if __OPENCL_C_VERSION__ >= 200
__fpga_pointer_functions(__generic);
#endif

// The numbers are those of Access::Hint.
#define __fpga_through(p, hint, cache_bytes) (*(__typeof__(&*(p)))__fpga_unit(p, hint, cache_bytes))
#define __pipelined_load(p) __fpga_through(p, 1, 0)
#define __prefetching_load(p) __fpga_through(p, 2, 0)
#define __burst_coalesced_load(p) __fpga_through(p, 3, 0)
#define __burst_coalesced_cached_load(p, bytes) __fpga_through(p, 4, bytes)
#define __pipelined_store(p, ...) ((void)(__fpga_through(p, 1, 0) = (__VA_ARGS__)))
#define __burst_coalesced_store(p, ...) ((void)(__fpga_through(p, 3, 0) = (__VA_ARGS__)))
