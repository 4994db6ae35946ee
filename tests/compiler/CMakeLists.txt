triveni_test(compiler compiler_client)
add_dependencies(compiler_test triveni-compiler)
