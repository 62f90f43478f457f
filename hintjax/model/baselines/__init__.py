"""The models that the HINT and VMASK papers compare with. Nothing here reads a file or knows of the training loop."""
