/* What triveni has of the host extensions of Intel's FPGA SDK, with the SDK's names and values. */
#pragma once

#include <CL/cl.h>

/* Flags of clCreateBuffer: the bank of the board's DRAM, for a design compiled with -no-interleaving. */
#define CL_CHANNEL_AUTO_INTELFPGA (0 << 16)
#define CL_CHANNEL_1_INTELFPGA (1 << 16)
#define CL_CHANNEL_2_INTELFPGA (2 << 16)
#define CL_CHANNEL_3_INTELFPGA (3 << 16)
#define CL_CHANNEL_4_INTELFPGA (4 << 16)
#define CL_CHANNEL_5_INTELFPGA (5 << 16)
#define CL_CHANNEL_6_INTELFPGA (6 << 16)
#define CL_CHANNEL_7_INTELFPGA (7 << 16)
#define CL_MEM_HETEROGENEOUS_INTELFPGA (1 << 19)

/* Their names before release 17. */
#define CL_MEM_BANK_AUTO_ALTERA CL_CHANNEL_AUTO_INTELFPGA
#define CL_MEM_BANK_1_ALTERA CL_CHANNEL_1_INTELFPGA
#define CL_MEM_BANK_2_ALTERA CL_CHANNEL_2_INTELFPGA
#define CL_MEM_BANK_3_ALTERA CL_CHANNEL_3_INTELFPGA
#define CL_MEM_BANK_4_ALTERA CL_CHANNEL_4_INTELFPGA
#define CL_MEM_BANK_5_ALTERA CL_CHANNEL_5_INTELFPGA
#define CL_MEM_BANK_6_ALTERA CL_CHANNEL_6_INTELFPGA
#define CL_MEM_BANK_7_ALTERA CL_CHANNEL_7_INTELFPGA
#define CL_MEM_HETEROGENEOUS_ALTERA CL_MEM_HETEROGENEOUS_INTELFPGA

/* Properties of a context, which are accepted and change nothing. */
#define CL_CONTEXT_COMPILER_MODE_INTELFPGA 0x40F0
#define CL_CONTEXT_PROGRAM_EXE_LIBRARY_ROOT_INTELFPGA 0x40F1
#define CL_CONTEXT_OFFLINE_DEVICE_INTELFPGA 0x40F2
#define CL_CONTEXT_COMPILER_MODE_OFFLINE_INTELFPGA 0
#define CL_CONTEXT_COMPILER_MODE_OFFLINE_CREATE_EXE_LIBRARY_INTELFPGA 1
#define CL_CONTEXT_COMPILER_MODE_OFFLINE_USE_EXE_LIBRARY_INTELFPGA 2
#define CL_CONTEXT_COMPILER_MODE_PRELOADED_BINARY_ONLY_INTELFPGA 3

/* Of clGetDeviceInfo. The answer is 0, as on a board without a sensor. */
#define CL_DEVICE_CORE_TEMPERATURE_INTELFPGA 0x40F3

/* From clGetExtensionFunctionAddressForPlatform. The first two have nothing to do, since counters are always in a
   run's results. The third finds nothing. */
/* NOLINTBEGIN(modernize-use-using): this is C too. */
typedef cl_int (*clGetProfileInfoIntelFPGA_fn)(cl_event);
typedef cl_int (*clGetProfileDataDeviceIntelFPGA_fn)(cl_device_id, cl_program, cl_bool, cl_bool, cl_bool, size_t, void*,
                                                     size_t*, cl_int*);
typedef void* (*clGetBoardExtensionFunctionAddressIntelFPGA_fn)(const char*, cl_device_id);
/* NOLINTEND(modernize-use-using) */
