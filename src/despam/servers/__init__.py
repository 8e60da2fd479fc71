"""`despam serve`: a supervisor opens the sockets, and each of its workers answers on them all."""
