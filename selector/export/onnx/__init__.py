"""A model as an ONNX graph of standard operators, in double precision wherever `predict` uses it."""
