find_package(fmt REQUIRED GLOBAL)
pkg_check_modules(systemc REQUIRED IMPORTED_TARGET GLOBAL systemc)

triveni_part(core . fmt::fmt PkgConfig::systemc ${CMAKE_DL_LIBS})
# Debian builds SystemC as C++17, and its headers must be told so.
target_compile_definitions(core PUBLIC SC_CPLUSPLUS=201703L TRIVENI_VERSION="${PROJECT_VERSION}")
