"""The four networks. PyTorch trains them and NumPy scores with them, so `check` starts fast."""
