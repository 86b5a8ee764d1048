"""One file a log format, each giving `Log`s. `registry` lists them."""
