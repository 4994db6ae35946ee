find_package(GTest REQUIRED)
include(GoogleTest)

triveni_add_folders(*)
