find_package(fmt REQUIRED GLOBAL)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

# The compiler's back end links these objects too, so they use nothing of sim/core but its headers.
triveni_part(fpga_graph . fmt::fmt PkgConfig::xxhash)
