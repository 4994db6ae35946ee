find_package(fmt REQUIRED GLOBAL)

triveni_part(synthesis . fmt::fmt)
