find_package(nlohmann_json REQUIRED)

triveni_test(sweep sweep nlohmann_json::nlohmann_json)
add_dependencies(sweep_test product subject loopback_only)
