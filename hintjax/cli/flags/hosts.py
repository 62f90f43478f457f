"""The flags of a command that several hosts can run together."""

import argparse

from hintjax.training.compute.process import join_hosts, start_jax


def add_host_flags(parser: argparse.ArgumentParser) -> None:
    hosts = parser.add_argument_group(
        "several hosts", "Run the same command on each, with a workdir that all can read."
    )
    hosts.add_argument("--coordinator", metavar="ADDRESS:PORT", help="where host 0 listens")
    hosts.add_argument("--hosts", type=int, metavar="N", help="how many hosts take part")
    hosts.add_argument("--host_id", type=int, metavar="I", help="this host's number, from 0")
    hosts.add_argument("--cluster", action="store_true", help="take those three from Slurm, Open MPI or a TPU pod")


def start_devices(args: argparse.Namespace) -> None:
    """Starts JAX, and joins the other hosts if the command has their flags."""
    start_jax(args.cpu_devices)
    if "coordinator" in args:
        join_hosts(args.coordinator, args.hosts, args.host_id, args.cluster)
