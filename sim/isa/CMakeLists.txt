find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET GLOBAL libelf libdw)

triveni_part(isa . fmt::fmt PkgConfig::elfutils)
target_link_libraries(isa PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(isa PRIVATE
  -fdenormal-fp-math=dynamic  # instructions run with denormals flushed or kept, as the kernel's mode says
  -fno-strict-aliasing        # registers and staged bytes are viewed as several types
  -Wno-pass-failed            # every lane loop asks to be vectorised; the few that cannot be are still right
  -Wno-psabi)                 # wide vectors are passed only to functions that are always inlined
