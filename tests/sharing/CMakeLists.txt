find_package(nlohmann_json REQUIRED)

triveni_test(sharing nlohmann_json::nlohmann_json)
add_dependencies(sharing_test product sharer)
