find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET GLOBAL libelf libdw)

triveni_part(isa . fmt::fmt PkgConfig::elfutils)
target_link_libraries(isa PRIVATE nlohmann_json::nlohmann_json)
# Every lane loop asks to be vectorised; the few that cannot be are rare instructions, and still right.
target_compile_options(isa PRIVATE -Wno-pass-failed)
