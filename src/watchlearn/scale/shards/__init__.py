"""Batch prediction from cases that are spread over a Dask cluster."""
