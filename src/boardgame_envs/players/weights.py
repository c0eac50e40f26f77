"""A trained network as data: its weights, how it plays, and the game that it was made for."""

import hashlib
import json
import os
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from boardgame_envs.authoring.seats import MAX_SEATS
from boardgame_envs.engine.game import OBSERVATIONS, Game, read_game
from boardgame_envs.players.architecture import Architecture, Widths
from boardgame_envs.players.compiled.network import MAX_WIDTH
from boardgame_envs.players.feature_names import Names
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import FormatError, OptionError, PlayerError, brief, printable
from boardgame_envs.support.files import StrPath, read_limited, write_whole
from boardgame_envs.support.untrusted import MAX_VALUES, JsonValue, parse_json

FORMAT = 3
TEMPERATURE = 0.25
"""Nearly always the best action, with enough chance to break out of a loop."""
MAX_LOOKAHEAD = 4096
MAX_BYTES = 128 * 2**20
_MAX_HEADER = 4 * 2**20
_LONGEST_VALUE = 100
_METADATA_KEY = "boardgame_envs"
_ANY_DTYPE = ("F16", "F32", "F64", "BOOL", "U8", "I8", "I16", "I32", "I64")


def have_same_shape(game: Game, other: Game, observation: str = "vector") -> bool:
    """Whether each of a network's inputs and outputs would mean the same in both."""
    return game is other or Names.of(game, observation) == Names.of(other, observation)


def as_recorded(value: Any) -> Any:
    """An option's value as `trained_on` holds it. Many long ones would not fit in a file."""
    text = json.dumps(value)
    if len(text) <= _LONGEST_VALUE:
        return json.loads(text)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:32]}"


class OwnPolicy(NamedTuple):
    """What a file says of a user's own SB3 policy. The names are only labels."""

    name: str
    kwargs: dict[str, str]
    observation: str
    value_unit: float
    """What a value of 1 is worth in the game's rewards."""

    @classmethod
    def read(cls, saved: JsonValue) -> "OwnPolicy":
        kwargs, unit = saved["kwargs"], saved["value_unit"].number(0, sys.float_info.max)
        return cls(
            printable(saved["name"].text()),
            {printable(key): printable(kwargs[key].text()) for key in kwargs.mapping()},
            OBSERVATIONS[saved["observation"].choice(OBSERVATIONS)],
            unit or 1.0,
        )


@dataclass(frozen=True, eq=False)
class Weights:
    game: Game
    widths: Widths
    tensors: Mapping[str, Array]
    names: Names
    """What the tensors read and give. The game's code may have changed since: see `fitted`."""
    trained_on: Mapping[str, list[Any]]
    """For each option, the values seen in training, `as_recorded`."""
    steps: int
    own: OwnPolicy | None = None
    """With this, the tensors are those of a user's torch module, and only it can use them."""
    fingerprint: str = ""
    """Of the rules' code in training. Formats 1 and 2 do not say."""
    lookahead: int = 0
    """How many actions it tries by the rules before it moves. With 0, it plays its policy."""
    temperature: float = TEMPERATURE
    """Of its logits or, if it looks ahead, of the rewards that it expects."""

    @property
    def observation(self) -> str:
        return self.own.observation if self.own else "vector"

    @property
    def architecture(self) -> Architecture:
        return Architecture.named(self.names, self.widths)

    def _is_for(self, game: Game) -> bool:
        """Planes that were learned without the observer's seat are still read without it."""
        ways = (False, True) if self.observation == "planes" else (False,)
        return any(self.names == Names.of(game, self.observation, way) for way in ways)

    def _orders_for(self, game: Game, label: str) -> list[tuple[list[int], list[int]]]:
        """As `Names.orders_for`, and empty if the tensors serve as they are."""
        if game.id != self.game.id:
            raise PlayerError(f"{label} plays {self.game.id}, not {game.id}")
        if self._is_for(game):
            return []
        names = Names.of(game, self.observation)
        # Only our own network is known well enough to be put in another order.
        orders = None if self.own else self.names.orders_for(names)
        if orders is None:
            raise self._misfit(game, label)
        return [] if self.names.parts() == names.parts() else orders

    def _misfit(self, game: Game, label: str) -> PlayerError:
        given = game.options
        changes = " and with ".join(
            f"{name}={brief(value)}, not {brief(given[name])}"
            for name, value in self.game.options.items()
            if value != given.get(name, value)
        )
        if changes and self._is_for(self.game) and type(game.rules) is type(self.game.rules):
            return PlayerError(f"{label} was trained with {changes}")
        # The seat's planes, which come last, are no news to an agent that does without them.
        omits_seat = Names.of(game, self.observation).features[-1] not in self.names.features
        difference = self.names.difference(Names.of(game, self.observation, omits_seat))
        return PlayerError(f"{label} was trained on another form of {game.id}: now {difference}")

    def require_fit(self, game: Game, label: str) -> None:
        """That the tensors serve in `game` as they are."""
        if self._orders_for(game, label):
            raise PlayerError(f"{self._misfit(game, label)}; load it again for this game")

    def fitted(self, game: Game, label: str) -> "Weights":
        """For `game`, which may have another number of slots, or its names in another order."""
        tensors = self.rearranged(self.tensors, game, label)
        if self._is_for(game) and have_same_shape(game, self.game, self.observation):
            return self
        names = self.names if self.own else Names.of(game)
        return replace(self, game=game, tensors=tensors, names=names, trained_on=self._seen())

    def rearranged(self, tensors: Mapping[str, Array], game: Game, label: str) -> dict[str, Array]:
        """Our tensors, or an optimiser's that are named after them, in `game`'s order."""
        moves: dict[str, Any] = {}
        for part, (features, actions) in enumerate(self._orders_for(game, label)):
            reads, gives = f"groups.{part - 1}.features", f"groups.{part - 1}.scores"
            if part == 0:  # The values are the last outputs.
                values = range(len(actions), len(actions) + self.widths.values)
                reads, gives, actions = "first", "outputs", [*actions, *values]
            moves[f"{reads}.weight"] = (features, 1)
            moves[f"{gives}.weight"] = moves[f"{gives}.bias"] = (actions, 0)
        found = dict(tensors)
        for name, tensor in tensors.items():
            move = moves.get(name) or moves.get(name.rpartition(".")[0])
            if move and tensor.ndim:
                found[name] = np.take(tensor, *move)
        return found

    def _seen(self) -> dict[str, list[Any]]:
        """An option that is newer than the weights had its default then."""
        own = {name: [as_recorded(value)] for name, value in self.game.options.items()}
        return own | dict(self.trained_on)

    def unfamiliar_options(self, game: Game) -> list[str]:
        """The options of `game` whose values were never seen in training."""
        seen = self._seen()
        return [
            name
            for name, value in game.options.items()
            if as_recorded(value) not in seen.get(name, ())
        ]

    def to_bytes(self) -> bytes:
        about = {
            "format": FORMAT,
            **self.game.stamp(),
            **self.widths._asdict(),
            "lookahead": self.lookahead,
            "temperature": self.temperature,
            "steps": self.steps,
            "trained_on": self.trained_on,
            "fingerprint": self.fingerprint,
            "names": self.names.write(),
            **({"policy": self.own._asdict()} if self.own else {}),
        }
        return safetensors.numpy.save(dict(self.tensors), {_METADATA_KEY: json.dumps(about)})

    def require_storable(self) -> None:
        """Before any training is spent on an agent whose file would not open."""
        problem = f"an agent of {self.game.id} with these options and layers cannot be stored"
        size = sum(tensor.nbytes for tensor in self.tensors.values())
        if size > MAX_BYTES - _MAX_HEADER:
            raise OptionError(
                f"{problem}: it has {size >> 20} MiB of weights, "
                f"and a file can hold {(MAX_BYTES - _MAX_HEADER) >> 20}"
            )
        try:
            # The user has had any warning about the options.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                Weights.from_bytes(self.to_bytes(), problem, may_be_own=True)
        except FormatError as error:
            raise OptionError(str(error)) from None
        except safetensors.SafetensorError as error:
            raise OptionError(f"{problem}: {error}") from None

    def save(self, path: StrPath) -> None:
        write_whole(path, self.to_bytes())

    @classmethod
    def load(cls, path: StrPath, may_be_own: bool = False) -> "Weights":
        return cls.from_bytes(read_limited(path, MAX_BYTES), os.fspath(path), may_be_own)

    @classmethod
    def from_bytes(cls, data: bytes, source: str, may_be_own: bool = False) -> "Weights":
        text = _read_header(data, source)["__metadata__"][_METADATA_KEY]
        text.require(isinstance(text.value, str), "must be text")
        about = parse_json(text.value.encode(errors="surrogatepass"), source)
        version = about.check_format(FORMAT)
        is_own = version == 2 or (version > 2 and "policy" in about.mapping())
        own = OwnPolicy.read(about["policy"]) if is_own else None
        if own and not may_be_own:
            raise PlayerError(
                f"{source} holds weights for policy={own.name}, and a file never imports code: "
                "use SB3Player(load_policy(path, game, policy=...)), from boardgame_training"
            )
        game = read_game(about)
        widths = Widths(about["hidden"].integer(1, MAX_WIDTH), about["slot"].integer(1, MAX_WIDTH))
        if version > 2:
            names, fingerprint = Names.read(about["names"]), about["fingerprint"].text()
            patch, values = (
                about["patch"].integer(0, MAX_WIDTH),
                about["values"].integer(1, MAX_SEATS),
            )
            widths = widths._replace(patch=patch, values=values)
            lookahead = about["lookahead"].integer(0, MAX_LOOKAHEAD)
            temperature = about["temperature"].number(0, sys.float_info.max)
        else:  # These do not say, and their default planes had no seat.
            observation = own.observation if own else "vector"
            names, fingerprint = Names.of(game, observation, omits_seat=True), ""
            lookahead, temperature = 0, TEMPERATURE
        seen = about["trained_on"]
        shapes = None if own else Architecture.named(names, widths).tensor_shapes()
        return cls(
            game,
            widths,
            read_tensors(data, shapes, source),
            names,
            {k: list(map(as_recorded, seen[k].sequence(0, MAX_VALUES))) for k in seen.mapping()},
            about["steps"].integer(0, 2**62),
            own,
            fingerprint,
            lookahead,
            temperature,
        )


def _read_header(data: bytes, source: str) -> JsonValue:
    size = int.from_bytes(data[:8], "little")
    if len(data) < 8 or size > len(data) - 8:
        raise FormatError(f"{source}: not an exported agent (a safetensors file), or cut short")
    if size > _MAX_HEADER:
        raise FormatError(
            f"{source}: its header, with the options and names, is over {_MAX_HEADER >> 20} MiB"
        )
    return parse_json(data[8 : 8 + size], source)


def read_tensors(
    data: bytes, shapes: Mapping[str, tuple[int, ...]] | None, source: str
) -> dict[str, Array]:
    """Exactly these finite float32 tensors, from the bytes of a safetensors file.

    With None they may be any, and infinite, as a buffer of a user's module can be.
    """
    header = _read_header(data, source)
    if shapes is None:
        for name in header.mapping().keys() - {"__metadata__"}:
            header[name]["dtype"].choice(_ANY_DTYPE)
    else:
        header.allow_only([*shapes, "__metadata__"])
    for name, shape in (shapes or {}).items():
        header[name]["dtype"].choice(["F32"])
        found = header[name]["shape"]
        found.require(found.value == list(shape), f"must be {list(shape)}")
    try:
        tensors: dict[str, Array] = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, ValueError) as error:
        raise FormatError(f"{source}: damaged or cut short: {error}") from None
    for name, tensor in tensors.items():
        is_sound = ~np.isnan(tensor) if shapes is None else np.isfinite(tensor)
        header[name].require(is_sound.all(), "holds NaN or infinity")
    return tensors
