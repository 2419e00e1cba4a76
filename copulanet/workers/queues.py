"""Workers as jobs of a batch queue."""

from dask_jobqueue.pbs import PBSCluster
from dask_jobqueue.slurm import SLURMCluster

QUEUES = {"slurm": SLURMCluster, "pbs": PBSCluster}
