"""Devices, workdirs and checkpoints, pretrained weights, and batched inference."""
