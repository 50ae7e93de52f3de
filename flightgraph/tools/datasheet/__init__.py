"""What the model does with one vehicle, and how exactly: all measured on its kernels. See docs/datasheet.md."""
