"""Four actions in one vector register.

numba vectorises loops over many items, but not four sums that stand side by side. This writes those few
instructions directly; LLVM turns them into AVX, SSE or NEON to suit the machine.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 4


def _best_lane(context: Any, base: Any, base_at: Any, weight: Any, weight_at: Any, values: Any) -> Any:
    """max over i < 4 of base[base_at + i] + Σₖ weight[weight_at + 4k + i] × values[k]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), LANES)
        lanes = ir.VectorType(ir.IntType(32), LANES)

        def load(argument: int, skip: int) -> Any:
            data = context.make_array(signature.args[argument])(context, builder, arguments[argument]).data
            address = builder.gep(builder.gep(data, [arguments[argument + 1]]), [ir.IntType(64)(skip)])
            return builder.load(builder.bitcast(address, vector.as_pointer()), align=8, typ=vector)

        total = load(0, 0)
        for k in range(values.count):
            one = builder.insert_element(vector(None), builder.extract_value(arguments[4], k), ir.IntType(32)(0))
            product = builder.fmul(
                load(2, LANES * k), builder.shuffle_vector(one, one, lanes(None)), flags=["contract"]
            )
            total = builder.fadd(total, product, flags=["contract"])
        for partners in ([2, 3, 0, 1], [1, 0, 3, 2]):
            other = builder.shuffle_vector(total, total, lanes(partners))
            total = builder.select(builder.fcmp_ordered(">", total, other), total, other)
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float64(base, base_at, weight, weight_at, values), emit


best_lane: Any = intrinsic(_best_lane)
