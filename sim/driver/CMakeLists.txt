find_package(cereal REQUIRED GLOBAL)
pkg_check_modules(trace_libraries REQUIRED IMPORTED_TARGET GLOBAL libzstd libxxhash)

triveni_part(driver . core cereal::cereal PkgConfig::trace_libraries)
triveni_part(trace trace core cereal::cereal PkgConfig::trace_libraries)
triveni_part(focus focus core PkgConfig::trace_libraries)
triveni_part(profile profile core)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED COMPONENTS context GLOBAL)
triveni_part(mix mix core Boost::context)
