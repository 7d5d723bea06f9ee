"""Pretrained text encoders: which to take, finding one, checking it, and running it. All need the extra."""
