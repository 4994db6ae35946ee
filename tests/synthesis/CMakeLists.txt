triveni_test(synthesis)
add_dependencies(synthesis_test triveni-compiler)
