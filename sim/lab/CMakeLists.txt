# Only the command needs the lab, so it stays out of the library that every run loads.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lab STATIC ${sources})
target_compile_options(lab PRIVATE -O1)
target_link_libraries(lab PUBLIC simulator)
triveni_share(lab page)

triveni_add_folders(*)
