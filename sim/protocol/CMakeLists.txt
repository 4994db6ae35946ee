triveni_part(protocol . core)
