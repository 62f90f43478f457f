"""Devices, hosts and compilation."""
