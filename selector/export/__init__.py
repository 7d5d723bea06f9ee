"""A table model as one SQL query or an ONNX graph. All of it needs the extra.

`translators.py` has the table of what can be exported. A feature block is restated once, as `pieces`, and each target
knows those three kinds of piece.
"""
