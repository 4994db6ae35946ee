/* The FPGA vendor's SDK has its extensions in this header, so its hosts use them without including anything more. */
#pragma once

#include_next <CL/cl_ext.h>

#include "cl_ext_intelfpga.h"
