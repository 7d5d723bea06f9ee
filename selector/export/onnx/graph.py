"""An ONNX graph under construction, whose tensors have Python's operators."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

DOUBLE, FLOAT, INT64, STRING = TensorProto.DOUBLE, TensorProto.FLOAT, TensorProto.INT64, TensorProto.STRING


@dataclass(frozen=True, eq=False)
class Tensor:
    """A Python number beside it counts as a double. For integers, give an array."""

    graph: "Graph"
    name: str
    __array_ufunc__ = None  # so that NumPy leaves `array * tensor` to us

    def op(self, kind: str, *others: Any, **attributes: Any) -> "Tensor":
        return self.graph.op(kind, self, *others, **attributes)

    def __add__(self, other: Any) -> "Tensor":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Tensor":
        return self.op("Sub", other)

    def __mul__(self, other: Any) -> "Tensor":
        return self.op("Mul", other)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> "Tensor":
        return self.op("Div", other)

    def __floordiv__(self, other: Any) -> "Tensor":
        return (self / other).op("Floor")

    def __mod__(self, other: Any) -> "Tensor":
        return self - other * (self // other)

    def __matmul__(self, other: Any) -> "Tensor":
        return self.op("MatMul", other)

    def __ge__(self, other: Any) -> "Tensor":
        return self.op("GreaterOrEqual", other)

    def cast(self, to: int) -> "Tensor":
        return self.op("Cast", to=to)

    def where(self, if_so: Any, if_not: Any) -> "Tensor":
        return self.op("Where", if_so, if_not)

    def take(self, positions: Any, axis: int = 1) -> "Tensor":
        return self.op("Gather", np.asarray(positions, dtype=np.int64), axis=axis)

    def index_into(self, table: np.ndarray) -> "Tensor":
        return self.graph.op("Gather", table, self, axis=0)

    def new_axis(self, axis: int = 1) -> "Tensor":
        return self.op("Unsqueeze", np.array([axis]))

    def reduce(self, how: str, axis: int = 1, keepdims: bool = False) -> "Tensor":
        return self.op(f"Reduce{how}", np.array([axis]), keepdims=int(keepdims))


@dataclass
class Graph:
    prefix: str  # of every name but the inputs' and outputs'
    numbers: Iterator[int] = field(default_factory=count)
    nodes: list[Any] = field(default_factory=list)
    constants: list[Any] = field(default_factory=list)

    def _new_name(self, kind: str) -> str:
        return f"{self.prefix}{kind}_{next(self.numbers)}"

    def _name_of(self, value: Any) -> str:
        if isinstance(value, Tensor):
            return value.name
        array = value if isinstance(value, np.ndarray) else np.array(value, dtype=float)
        self.constants.append(numpy_helper.from_array(array, self._new_name("constant")))
        return self.constants[-1].name

    def ops(self, kind: str, n_outputs: int, *inputs: Any, **attributes: Any) -> list[Tensor]:
        names = [self._new_name(kind) for _ in range(n_outputs)]
        self.nodes.append(helper.make_node(kind, list(map(self._name_of, inputs)), names, **attributes))
        return [Tensor(self, name) for name in names]

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Tensor:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def side_by_side(self, matrices: list[Tensor]) -> Tensor:
        return self.op("Concat", *matrices, axis=1)

    def name(self, tensor: Tensor, name: str) -> None:
        self.nodes.append(helper.make_node("Identity", [tensor.name], [name]))

    def in_chunks(self, rows: Tensor, width: int, most_rows: int, work: Callable[[Tensor], Tensor]) -> Tensor:
        """`work` on a few rows at a time, where all at once would fill the memory."""
        one, n_rows = np.array([1]), rows.op("Shape", end=1)
        size = n_rows.op("Min", np.array([most_rows])).op("Max", one)
        n_chunks = ((n_rows + size - one) / size).op("Max", one)
        padding = self.op("Concat", np.zeros(2, dtype=np.int64), n_chunks * size - n_rows, np.array([0]), axis=0)
        chunks = rows.op("Pad", padding).op("Reshape", self.op("Concat", n_chunks, size, np.array([width]), axis=0))

        inner = Graph(self.prefix, self.numbers)
        chunk = Tensor(inner, self._new_name("chunk"))
        result = work(chunk)
        first, last = ([helper.make_tensor_value_info(one.name, DOUBLE, [None, None])] for one in (chunk, result))
        body = helper.make_graph(inner.nodes, self._new_name("each"), first, last, inner.constants)
        joined = chunks.op("Scan", body=body, num_scan_inputs=1).op("Flatten", axis=2)
        return joined.op("Slice", np.array([0]), n_rows, np.array([0]))
