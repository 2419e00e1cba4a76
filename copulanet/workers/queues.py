"""Workers as jobs of a batch queue."""

from dask_jobqueue import PBSCluster, SLURMCluster

QUEUES = {"slurm": SLURMCluster, "pbs": PBSCluster}
