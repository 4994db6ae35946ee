triveni_test(fabric)
add_dependencies(fabric_test triveni-compiler)
