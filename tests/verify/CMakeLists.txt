find_package(nlohmann_json REQUIRED)

triveni_test(verify litmus nlohmann_json::nlohmann_json)
add_dependencies(verify_test product)
