find_package(nlohmann_json REQUIRED)

triveni_test(tune tune nlohmann_json::nlohmann_json)
add_dependencies(tune_test product)
