"""The command, with tiny limits and a filter that fails on one word. Workers import it too."""

from despam import judge
from despam.servers import limits

limits.MAX_BODY = 1 << 20
limits.MAX_HELD = 2 << 20
limits.MAX_CONNECTIONS = 20
limits.IDLE_SECONDS = limits.MILTER_IDLE_SECONDS = 2
parse = judge.parse


def fragile_parse(raw):
    if "POISON" in str(raw):
        raise ValueError(raw)
    return parse(raw)


judge.parse = fragile_parse

if __name__ == "__main__":
    from despam.cli import main

    main()
