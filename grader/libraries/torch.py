"""PyTorch's tensors, with gradients that flow across the boundary.

A parameter is shared, so its gradient is the same on both sides. A computed tensor arrives as the
output of one node, whose inputs are the tensors of the receiver's that it was computed from. That
node's backward step asks the sender, which still has the graph.
"""

import functools
import importlib
import struct
import sys
from contextvars import ContextVar
from typing import Any

import numpy as np

from grader.libraries.model import Form, Live, Peer, Setting, Support, only

# A student's own parameters go along with a result, so that `torch.autograd.grad` can name them,
# unless they hold more numbers than this. `backward` reaches them either way.
_MOST_NUMBERS_ALONG = 10**6
_GENERATOR_WORDS = 624

# The conversation for which a backward step is being worked out.
_asked_by: ContextVar[Any] = ContextVar("asked_by", default=None)


def _torch() -> Any:
    return importlib.import_module("torch")


def _as_array(tensor: Any) -> Any:
    torch = _torch()
    tensor = tensor.detach()
    if tensor.layout != torch.strided:
        tensor = tensor.to_dense()
    # numpy has no bfloat16.
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True)


def _parts(tensor: Any) -> tuple[Any, ...] | None:
    try:
        numbers = _as_array(tensor)
    except (RuntimeError, TypeError, ValueError):
        # It is quantized, nested, on the meta device or inside a transform such as `vmap`.
        return None
    gradient = tensor.grad if tensor.is_leaf or tensor.retains_grad else None
    held = None if gradient is None else _as_array(gradient)
    return numbers, tensor.dtype, tensor.requires_grad, held, _is_parameter(tensor)


def _plain(numbers: Any, dtype: Any) -> Any:
    return _torch().from_numpy(numbers).to(only(_torch().dtype, dtype))


def _build(numbers: Any, dtype: Any, requires_grad: bool, gradient: Any, is_parameter: bool) -> Any:
    tensor = _plain(numbers, dtype)
    if is_parameter:
        tensor = _torch().nn.Parameter(tensor, requires_grad=False)
    if gradient is not None:
        tensor.grad = _plain(gradient, dtype)
    return tensor.requires_grad_(requires_grad)


def _conform(value: Any, like: Any) -> Any:
    return _torch().as_tensor(value).to(like.dtype)


def _lacks(tensor: Any, like: Any) -> str:
    return "a gradient" if like.requires_grad and not tensor.requires_grad else ""


def _take_gradient(old: Any, new: Any) -> None:
    if (old.shape, old.dtype) != (new.shape, new.dtype) or not new.is_leaf:
        return
    if new.grad is None or old.grad is None or old.grad.shape != new.grad.shape:
        old.grad = new.grad
    else:
        old.grad.data.copy_(new.grad)


def _overwrite(old: Any, new: Any) -> None:
    if (old.shape, old.dtype) == (new.shape, new.dtype):
        # Not counted as a change, since a graph that has used the tensor may still be needed.
        old.data.copy_(new.detach())
    else:
        old.grad, old.data = None, new.data
    if old.is_leaf:
        old.requires_grad_(new.requires_grad)
        _take_gradient(old, new)


def _is_parameter(tensor: Any) -> bool:
    return isinstance(tensor, _torch().nn.Parameter)


class _Gradient:
    """Stays with a computed tensor, and works out the backward step for the other side."""

    def __init__(self, tensor: Any, inputs: list[Any], kept: list[Any], conversation: Any) -> None:
        self.tensor = tensor
        self._inputs, self._kept, self._conversation = inputs, kept, conversation

    def __call__(self, upstream: Any) -> list[Any]:
        """The gradients of the inputs. The leaves that were kept back have theirs added here."""
        torch = _torch()
        if not (self._inputs or self._kept):
            return []
        asked = _asked_by.set(self._conversation)
        try:
            gradients = torch.autograd.grad(
                self.tensor,
                [*self._inputs, *self._kept],
                upstream,
                retain_graph=True,
                create_graph=torch.is_grad_enabled(),
                allow_unused=True,
            )
        finally:
            _asked_by.reset(asked)
        for leaf, gradient in zip(self._kept, gradients[len(self._inputs) :], strict=True):
            if gradient is not None:
                leaf.grad = gradient.detach() + (0 if leaf.grad is None else leaf.grad)
        return list(gradients[: len(self._inputs)])


@functools.cache
def _remote_node() -> Any:
    class Remote(_torch().autograd.Function):  # type: ignore[misc]
        """`anchor` stands for the sender's tensor itself, when the sender asks for its gradient."""

        @staticmethod
        def forward(node: Any, peer: Peer, gradient: Any, anchor: Any, *inputs: Any) -> Any:
            # Held, so that the inputs stay shared for as long as a gradient can reach them.
            node.crossing = peer, gradient, anchor, inputs
            return anchor.clone()

        @staticmethod
        def backward(node: Any, upstream: Any) -> tuple[Any, ...]:
            peer, gradient, _, inputs = node.crossing
            if _asked_by.get() is peer.identity:
                return None, None, upstream, *[None] * len(inputs)
            return None, None, None, *peer.call(gradient, upstream)

    return Remote


def _sources(tensor: Any, peer: Peer) -> tuple[list[Any], list[Any]]:
    """The leaves of its graph, and the nodes at which tensors of the other side's entered it."""
    leaves, crossings = [], []
    waiting, seen = [tensor.grad_fn], {tensor.grad_fn}
    for node in waiting:
        following = [one for one, _ in node.next_functions if one is not None]
        if crossing := getattr(node, "crossing", None):
            if crossing[0].identity is peer.identity:
                crossings.append(crossing)
                continue
            # Its anchor is of use only in that other conversation.
            following = following[1:]
        if hasattr(node, "variable"):
            leaves.append(node.variable)
        waiting += [one for one in dict.fromkeys(following) if one not in seen]
        seen.update(following)
    return leaves, crossings


def _live_parts(tensor: Any, peer: Peer) -> tuple[Any, ...] | None:
    if tensor.grad_fn is None or (parts := _parts(tensor)) is None:
        return None
    leaves, crossings = _sources(tensor, peer)
    sends_all = peer.is_open and sum(leaf.numel() for leaf in leaves) <= _MOST_NUMBERS_ALONG
    sent = [leaf for leaf in leaves if sends_all or peer.is_shared(leaf)]
    kept = [leaf for leaf in leaves if not (sends_all or peer.is_shared(leaf))]
    anchors = [anchor for _, _, anchor, _ in crossings]
    gradient = _Gradient(tensor, [*sent, *anchors], kept, peer.identity)
    theirs = [function for _, function, _, _ in crossings]
    return parts[0], tensor.dtype, parts[3], gradient, tuple(sent), tuple(theirs)


def _live_build(
    peer: Peer, numbers: Any, dtype: Any, retained: Any, gradient: Any, leaves: Any, own: Any
) -> Any:
    torch = _torch()
    if not all(issubclass(type(one), torch.Tensor) for one in leaves):
        raise TypeError("not a tensor")
    sent = [only(_Gradient, one).tensor for one in own]
    anchor = _plain(numbers, dtype).requires_grad_()
    with torch.enable_grad():
        tensor = _remote_node().apply(peer, gradient, anchor, *leaves, *sent)
    if retained is not None:
        tensor.retain_grad()
        tensor.grad = _plain(retained, dtype)
    return tensor


def _generator(state: Any) -> Any:
    # PyTorch checks each of these alone, and would then read on past the generator's words.
    left, position = struct.unpack_from("=8xi4xQ", only(np.ndarray, state))
    if state.dtype != np.uint8 or left + position > _GENERATOR_WORDS + 1:
        raise ValueError("not a generator's state")
    return _torch().Generator().set_state(_torch().from_numpy(state))


def _use_cpu_for_gpu() -> None:
    """Code that was written on Colab or a Mac names its GPU, and is no less right for that."""
    torch = _torch()

    def on_cpu(device: Any) -> Any:
        is_device = type(device) in (str, torch.device)
        return "cpu" if is_device and str(device).startswith(("cuda", "mps")) else device

    class OnCpu(torch.overrides.TorchFunctionMode):  # type: ignore[misc, name-defined]
        def __torch_function__(
            self, function: Any, _: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            if function is torch.Tensor.cuda:
                return args[0]
            if function is torch.Tensor.to:
                args = map(on_cpu, args)
            if kwargs and "device" in kwargs:
                kwargs = kwargs | {"device": on_cpu(kwargs["device"])}
            return function(*args, **kwargs or {})

    OnCpu().__enter__()
    torch.cuda.synchronize = lambda device=None: None


def _prepare() -> None:
    _use_cpu_for_gpu()
    # The first optimizer and the first backward step import for most of a second.
    torch = _torch()
    model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.ReLU())
    for kind in torch.optim.SGD, torch.optim.Adam:
        optimizer = kind(model.parameters(), lr=0.1)
        optimizer.zero_grad()
        model(torch.ones(2, 2)).backward(torch.ones(2, 2))
        optimizer.step()
    _remote_node()


def _without_gradients() -> int | None:
    # A guest may be asked in the middle of importing the library.
    is_enabled = getattr(sys.modules["torch"], "is_grad_enabled", None)
    return 1 if is_enabled and not is_enabled() else None


SUPPORT = Support(
    "torch",
    (
        Form(
            "torch.Tensor",
            _parts,
            _build,
            _as_array,
            _conform,
            "a tensor",
            _lacks,
            overwrite=_overwrite,
            is_shared=lambda tensor: tensor.requires_grad or _is_parameter(tensor),
            follow=_take_gradient,
            live=Live(_live_parts, _live_build),
            cost=20,
        ),
        Form(
            "torch.Generator",
            lambda generator: (generator.get_state().numpy(),),
            _generator,
            overwrite=lambda old, new: old.set_state(new.get_state()),
            is_shared=lambda _: True,
        ),
        Form(
            "torch.dtype",
            lambda dtype: (str(dtype).removeprefix("torch."),),
            lambda name: only(_torch().dtype, vars(_torch())[name]),
            cost=1,
        ),
        Form(
            "torch.device",
            lambda device: (str(device),),
            lambda name: _torch().device(name),
            cost=1,
        ),
        Form(
            "torch.Size",
            lambda size: (tuple(size),),
            lambda sides: _torch().Size(sides),
            cost=1,
        ),
    ),
    # `torch.manual_seed` also queues a call for each kind of accelerator, which takes far longer.
    seed=lambda seed: _torch().default_generator.manual_seed(seed % 2**63),
    generator="torch.default_generator",
    prepare=_prepare,
    models=("torch.nn.Module",),
    held_by_tests=("torch.nn.Parameter", "torch.nn.Module", "torch.optim.Optimizer"),
    setting=Setting(
        _without_gradients, lambda is_off: _torch().no_grad() if is_off else _torch().enable_grad()
    ),
)
