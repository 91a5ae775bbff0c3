"""python -m benchmarks [speed] [limits] [durability], from the clone's root. With no name, all three."""

import sys

from benchmarks import durability, limits, speed

ALL = {"speed": speed, "limits": limits, "durability": durability}

if not ALL.keys() >= set(sys.argv[1:]):
    sys.exit(__doc__)
for name in sys.argv[1:] or ALL:
    print(f"\n# {name}\n", flush=True)
    ALL[name].main()
