"""softmax: each program turns one row of scores into probabilities, in Triton.

Running this file prints the kernel's PTX. It needs no GPU.
"""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def softmax(scores: tl.tensor, out: tl.tensor, length: tl.tensor, padded: tl.constexpr) -> None:
    columns = tl.arange(0, padded)
    inside = columns < length
    places = tl.program_id(0) * length + columns
    row = tl.load(scores + places, mask=inside, other=-float("inf"))
    # Taking off the largest score keeps the exponentials from overflowing.
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + places, weights / tl.sum(weights, axis=0), mask=inside)


def main() -> None:
    signature = {"scores": "*fp32", "out": "*fp32", "length": "i32", "padded": "constexpr"}
    source = ASTSource(softmax, signature, constexprs={"padded": 512})
    kernel = triton.compile(source, target=GPUTarget("cuda", 80, 32), options={"num_warps": 4})
    print(kernel.asm["ptx"], end="")


if __name__ == "__main__":
    main()
