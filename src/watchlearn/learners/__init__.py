"""The `Model` protocol, and the recipes that learn one."""
