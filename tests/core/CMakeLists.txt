triveni_test(core)
