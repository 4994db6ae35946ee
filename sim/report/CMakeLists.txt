find_package(nlohmann_json REQUIRED)
find_file(TRIVENI_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
find_file(TRIVENI_CHART_JS_LICENCE copyright PATHS /usr/share/doc/libjs-chart.js NO_DEFAULT_PATH REQUIRED)

triveni_share(report page)
triveni_share(chart.js ${TRIVENI_CHART_JS})
triveni_share(chart.js.licence ${TRIVENI_CHART_JS_LICENCE})

# Not a part of the simulator, which every program has to load.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(report STATIC ${sources})
target_link_libraries(report PUBLIC simulator nlohmann_json::nlohmann_json)
