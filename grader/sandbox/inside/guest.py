"""The loop inside a confined process: it runs student code on request and sends back data."""

import builtins
import pickle
import random
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.libraries import support
from grader.libraries.numpy import restore_old_aliases
from grader.sandbox.crossing import codec, wire
from grader.sandbox.crossing.codec import CodecError, Decoder, Encoder, Parts
from grader.sandbox.crossing.setup import Setup
from grader.sandbox.crossing.wire import (
    OBJECT_OPERATIONS,
    RECEIVERS,
    SENDERS,
    Frame,
    Observed,
    Raised,
    Request,
    Response,
    Wire,
    arguments_of,
    builtin_base,
    builtin_exception,
    request_of,
    response_of,
    value_of,
)
from grader.sandbox.inside import (
    loading,
    observing,
    output,
    own_copies,
    seeds,
    stand_ins,
    tampering,
)

_MESSAGE_CHARACTERS = 1000
_FRAMES = 100


class Guest:
    """Made once by the server: each page that a forked process touches has to be copied."""

    _wire: Wire
    _folder: str
    _loader: loading.Loader

    def __init__(self) -> None:
        ours = (
            codec,
            wire,
            loading,
            observing,
            output,
            seeds,
            support,
            own_copies,
            stand_ins,
            tampering,
        )
        _shield(*ours, sys.modules[__name__], random, traceback)
        # A handout's last cell calls it, and it would start a grader within the grader.
        vars(sys.modules["grader"]).update(check_work=lambda: None)
        self._seeds = seeds.Seeds()
        self._output = output.Output()
        self._stand_ins = stand_ins.StandInInstaller({}, is_fitted=False)
        self._tampering = tampering.Tampering()
        self._main = ModuleType("__main__")
        self._namespace = vars(self._main)
        self._objects: dict[int, Any] = {}
        self._callbacks: dict[int, tuple[int, Any]] = {}
        self._used: set[str] = set()
        self._is_watching = False
        # Student code may call back from several threads.
        self._turn = threading.RLock()
        self._operations: dict[str, Callable[..., Any]] = {
            "prepare": self._prepare,
            "execute": self._execute,
            "finish": self._finish,
            "lookup": self._lookup,
            "survey": self._survey,
            **OBJECT_OPERATIONS,
        }

    def attach(self, connection: socket.socket, folder: str) -> None:
        self._wire = Wire(connection)
        self._loader = loading.Loader(self._main, folder, self._install_stand_ins)
        self._output.install()
        self._folder = folder
        self._tampering.allow(folder)
        sys.addaudithook(self._audit)
        sys.modules["__main__"] = self._main

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in tampering.EVENTS:
            self._tampering.audit(event, args)
        if event in own_copies.EVENTS:
            own_copies.before_writing(event, args, self._folder)

    def serve(self) -> tuple[Response, Decoder]:
        """Answer requests. Within a callback, go on until its own answer arrives."""
        while True:
            message, buffer = self._wire.receive()
            decoder = Decoder(self._follow, buffer)
            if isinstance(message, Response):
                return message, decoder
            self._wire.send(self._answer(message, decoder))

    def _answer(self, request: Request, decoder: Decoder) -> Parts:
        seen: dict[str, Any] = {}
        try:
            value = self._observe(request, *arguments_of(request, decoder), seen)
            seen["notes"] = self._tampering.notes(value)
            encoder = Encoder(self._link, python_scalars="exact" not in request.options)
            return response_of(encoder, value, decoder, None, Observed(**seen))
        except BaseException as error:
            raised = _describe(error)
        seen["notes"] = (*seen.get("notes", ()), *self._tampering.notes(None))
        return response_of(Encoder(self._link), None, decoder, raised, Observed(**seen))

    def _observe(
        self, request: Request, operands: list[Any], keywords: dict[str, Any], seen: dict[str, Any]
    ) -> Any:
        operation, options = self._operations[request.operation], request.options
        if "seed" in options:
            self._seeds.reset(options["seed"], self._namespace)
        if "printed" in options:
            self._output.keep(options["printed"])
        if "defaults" in options:
            seen["defaults"] = observing.numeric_defaults(operands[0])
        arguments = [*operands[1:], *keywords.values()] if "changed" in options else []
        before = list(map(_snapshot, arguments))
        try:
            if "lines" not in options:
                return operation(*operands, **keywords)
            with observing.counting_lines(seen):
                return operation(*operands, **keywords)
        finally:
            if "printed" in options:
                seen["printed"] = _sendable(self._output.kept())
                self._output.keep(0)
            if arguments:
                seen["changed"] = [i for i, a in enumerate(arguments) if _snapshot(a) != before[i]]
            if self._used:
                seen["used"] = sorted(self._used)
                self._used.clear()

    def _prepare(self, fields: tuple[Any, ...]) -> None:
        setup = Setup(*fields)
        self._is_watching = bool(setup.watched)
        for dotted_name in setup.watched:
            observing.watch_calls(dotted_name, self._used)
        if setup.has_old_aliases:
            restore_old_aliases()
        self._loader.enter(setup)
        self._stand_ins = stand_ins.StandInInstaller(setup.stand_ins, setup.is_fitted)
        self._install_stand_ins()

    def _execute(self, *statements: bytes) -> None:
        for code in statements:
            self._loader.execute(code)

    def _finish(self) -> list[Any]:
        """What the statements of the submission's modules raised."""
        self._loader.end_cell()
        return [
            (path, number, raised.name, raised.builtin, raised.text)
            for path, number, error in self._loader.failures[:_FRAMES]
            for raised in [_describe(error)]
        ]

    def _install_stand_ins(self) -> None:
        self._stand_ins.install(self._namespace, self._loader.namespaces)

    def _lookup(self, name: str) -> tuple[Any, ...]:
        """The value alone in a tuple, or an empty one if the name is not defined."""
        return (self._namespace[name],) if name in self._namespace else ()

    def _survey(self, *names: str) -> dict[str, Any]:
        """Those of the values that cost nothing to send."""
        values = {name: self._namespace[name] for name in names if name in self._namespace}
        return {
            name: value
            for name, value in values.items()
            if type(value) in (FunctionType, float)
            or (type(value) is str and len(value) < _MESSAGE_CHARACTERS)
        }

    def _link(self, value: Any) -> Any:
        if id(value) in self._callbacks:
            return RECEIVERS, self._callbacks[id(value)][0]
        self._objects[id(value)] = value
        return SENDERS, id(value), type(value).__name__[:80]

    def _follow(self, token: list[Any]) -> Any:
        holder, number, *portable = token
        if holder == RECEIVERS:
            return self._objects[number]

        def given_function(*args: Any, **kwargs: Any) -> Any:
            encoder = Encoder(self._link)
            request = request_of(encoder, "call", (given_function, *args), kwargs, {})
            with self._turn:
                self._wire.send(request)
                response, decoder = self.serve()
            value = value_of(response, decoder, encoder)
            if response.raised:
                raise builtin_exception(response.raised.builtin)(response.raised.text)
            return value

        # Run here, a check's own function could be taken for the student's use of a forbidden one.
        is_local = any(portable) and not self._is_watching
        function = pickle.loads(portable[0]) if is_local else given_function
        self._callbacks[id(function)] = number, function
        return function


def _shield(*modules: ModuleType) -> None:
    """Give them their own builtins and numpy, so that a student's patch breaks only their code."""
    numpy = ModuleType("numpy")
    vars(numpy).update(vars(np))
    for module in modules:
        names = vars(module)
        names.update(vars(builtins) | names | ({"np": numpy} if "np" in names else {}))


def _snapshot(argument: Any) -> Any:
    # A generator is there to be drawn from.
    if isinstance(argument, np.random.Generator):
        return None
    try:
        return list(map(bytes, Encoder(id).encode(argument)))
    except CodecError:
        return None


def _sendable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _describe(error: BaseException) -> Raised:
    frames = [
        Frame(_sendable(frame.f_code.co_filename), line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    try:
        text = _sendable(str(error)[:_MESSAGE_CHARACTERS])
    except BaseException:
        text = ""
    return Raised(type(error).__name__, builtin_base(error), text, tuple(frames[-_FRAMES:]))
