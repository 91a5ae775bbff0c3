# SHIM
from holdover.links import link, look_up

__all__ = ["link", "look_up"]
