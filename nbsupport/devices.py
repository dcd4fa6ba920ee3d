"""Where torch works, in what precision, and on how many threads."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import torch

from nbsupport.arrays import R, T, in_threads
from nbsupport.errors import UserError


def torch_device(name: str) -> torch.device:
    """The device called `name` ("cpu", "cuda", "cuda:1", "mps"), if it is there."""
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f"torch cannot use the device {name!r} here. Try 'cpu'.") from error


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


@contextmanager
def one_thread() -> Iterator[None]:
    """Sum in the same order on any number of cores. Training magnifies the least rounding."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@one_thread()
def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Do the work for each item on `one_thread`, with as many at once as there are cores."""
    return in_threads(one_thread()(work), items)
