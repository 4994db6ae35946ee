triveni_test(system)
