"""python -m benchmarks [speed] [years] [trees] [limits] [durability], from the clone's root.

With no name, it runs all of them.
"""

import sys

from benchmarks import durability, large_trees, limits, speed, years

ALL = {
    "speed": speed,
    "years": years,
    "trees": large_trees,
    "limits": limits,
    "durability": durability,
}

if not ALL.keys() >= set(sys.argv[1:]):
    sys.exit(__doc__)
for name in sys.argv[1:] or ALL:
    print(f"\n# {name}\n", flush=True)
    ALL[name].main()
