"""The `cuda` backend: long counts on an NVIDIA GPU. Importing this folder does not import CUDA."""
