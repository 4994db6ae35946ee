find_package(nlohmann_json REQUIRED)

triveni_test(focus nlohmann_json::nlohmann_json compiler_client)
add_dependencies(focus_test product phases)
