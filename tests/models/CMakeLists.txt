triveni_test(models)
