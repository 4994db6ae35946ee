triveni_test(models compiler_client)
