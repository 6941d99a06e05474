"""Grades on the workers of a Dask cluster. It needs the `cluster` extra."""

from grader.cluster.client import ClusterGraders

__all__ = ["ClusterGraders"]
