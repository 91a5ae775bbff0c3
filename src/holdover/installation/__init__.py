# SHIM: the whole package
