find_package(yaml-cpp REQUIRED)

triveni_part(system . core)
target_link_libraries(system PRIVATE yaml-cpp)
