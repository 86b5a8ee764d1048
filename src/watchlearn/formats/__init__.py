"""One file a log format, each giving runs."""
