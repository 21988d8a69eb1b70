# Each NAME.yaml here is the bundled config NAME.

file(GLOB configs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.yaml)
heddle_bundle(bundled_configs configs ${configs})
