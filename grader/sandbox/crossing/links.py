"""The objects that one end has lent, and the proxies that it holds for the other end's."""

import itertools
import weakref
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any


class Links:
    """An object stays lent until the other end has dropped it as often as it was sent."""

    def __init__(self) -> None:
        self._new_numbers = itertools.count()
        self._lent: dict[int, Any] = {}
        self._lent_numbers: dict[int, int] = {}
        self._times_sent: Counter[int] = Counter()
        self._proxies: dict[int, weakref.ref[Any]] = {}
        self._proxy_numbers: dict[int, int] = {}
        self._times_received: Counter[int] = Counter()
        self._dropped: list[int] = []

    def lend(self, value: Any, number: int | None = None) -> int:
        """The other end chooses the `number` of its own object's copy, and a negative one."""
        if number is None:
            number = self._lent_numbers.get(id(value))
        if number is None:
            number = next(self._new_numbers)
        self._lent[number], self._lent_numbers[id(value)] = value, number
        self._times_sent[number] += 1
        return number

    def lent(self, number: int) -> Any:
        return self._lent[number]

    def has_lent(self, value: Any) -> bool:
        return id(value) in self._lent_numbers

    def take_back(self, dropped: Iterable[tuple[int, int]]) -> None:
        for number, times in dropped:
            if number in self._lent:
                self._times_sent[number] -= times
                if self._times_sent[number] <= 0:
                    self._lent_numbers.pop(id(self._lent.pop(number)), None)
                    del self._times_sent[number]

    def proxy(self, number: int, make: Callable[[], Any]) -> Any:
        """The same one for as long as it lives, so that `is` works."""
        self._times_received[number] += 1
        if number in self._proxies and (known := self._proxies[number]()) is not None:
            return known
        proxy = make()
        identity = id(proxy)

        def drop(_: object) -> None:
            self._proxy_numbers.pop(identity, None)
            self._dropped.append(number)

        self._proxies[number], self._proxy_numbers[identity] = weakref.ref(proxy, drop), number
        return proxy

    def known(self, number: int) -> Any:
        return self._proxies[number]()

    def number_of(self, proxy: Any) -> int | None:
        return self._proxy_numbers.get(id(proxy))

    def dropped(self) -> list[tuple[int, int]]:
        """The numbers whose proxies have gone since the last time, and how often each came."""
        gone = []
        while self._dropped:
            number = self._dropped.pop()
            if number in self._proxies and self._proxies[number]() is None:
                del self._proxies[number]
                gone.append((number, self._times_received.pop(number)))
        return gone
