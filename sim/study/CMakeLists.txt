find_package(nlohmann_json REQUIRED)

triveni_part(study . core system)

# Only the command needs sweeps, so they stay out of the library that every run loads.
file(GLOB sweep_sources CONFIGURE_DEPENDS batch/*.cpp sweep/*.cpp)
add_library(sweep STATIC ${sweep_sources})
target_compile_options(sweep PRIVATE -O1)  # its time goes in other processes
target_link_libraries(sweep PUBLIC simulator PRIVATE compiler_client nlohmann_json::nlohmann_json PkgConfig::xxhash)
