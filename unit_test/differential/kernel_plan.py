"""Which cases each build gets. The full product would take hours to compile, so the builds share it out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Generic, NamedTuple, TypeVar

import kernel_bodies as bodies
import kernel_launches as launches
from kernel_bodies import Effect, Statement
from kernel_launches import Launch, Pattern, Policy, Tree

Card = TypeVar("Card")
PROCESSORS = ["native", "haswell", "x86-64"]


class World(NamedTuple):
    """A build has one for each space, since each further grid type would cost seconds."""

    space: str
    tree: Tree
    number: str


@dataclass(frozen=True)
class Case:
    world: World
    policy: Policy
    pattern: Pattern
    statements: list[Statement]
    effect: Effect = bodies.PURE
    batch: int = 1
    block_dim: int = 0
    is_fixed: bool = True  # Whether its text and data are the same for every seed.


class Deck(Generic[Card]):
    """Deals at random, but always one of the cards that it has dealt least often."""

    def __init__(self, random: Random, cards: Iterable[Card]) -> None:
        self.random = random
        self.cards = list(cards)
        self.dealt = [0] * len(self.cards)

    def deal(self, suits: Callable[[Card], bool] = lambda _: True) -> Card:
        fitting = [n for n, card in enumerate(self.cards) if suits(card)]
        chosen = min(fitting, key=lambda n: (self.dealt[n], self.random.random()))
        self.dealt[chosen] += 1
        return self.cards[chosen]


def is_valid(world: World, launch: Launch, effect: Effect) -> bool:
    """Whether the manual settles the outcome, and plain.cpp can work it out."""
    policy, pattern = launch
    if effect.needs_one_thread and world.space != "Serial":
        return False
    if effect.needs_order and policy.items == "particles":
        return False
    # Removal resets the cells of `left`, and takes a Dense leaf only as a whole.
    return pattern != launches.DEACTIVATE or (effect != bodies.TWICE and world.tree.leaf != "Dense")


def generated_cases(random: Random, worlds: list[World], pure: list[Launch], impure: list[Launch]) -> list[Case]:
    """The kernels stay short, since a loop that no compiler would vectorise shows little."""
    effects, spaces = Deck(random, bodies.EFFECTS), Deck(random, worlds)
    arrays, others = Deck(random, bodies.LOCAL_ARRAYS), Deck(random, bodies.OTHERS)
    either = Deck(random, bodies.LOCAL_ARRAYS + bodies.OTHERS)
    batches, block_dims = Deck(random, [1, 1, 1, 1, 1, 2, 3]), Deck(random, [0, 0, 0, 200])

    def case(launch: Launch, decks: list[Deck[Statement]], effect: Effect) -> Case:
        unsafe = bodies.NEED_ACTIVE_CELLS if launch[0].runs_inactive_cells else []
        statements = [deck.deal(lambda card: card not in unsafe) for deck in random.sample(decks, len(decks))]
        world = spaces.deal(lambda card: is_valid(card, launch, effect))
        return Case(world, *launch, statements, effect, batches.deal(), block_dims.deal(), is_fixed=False)

    def effect_for(launch: Launch) -> Effect:
        if launch[0].runs_inactive_cells:
            return bodies.PURE
        return effects.deal(lambda card: any(is_valid(world, launch, card) for world in worlds))

    cases = [case(launch, [arrays, others], bodies.PURE) for launch in pure]
    return cases + [case(launch, [either], effect_for(launch)) for launch in impure]


SERIAL = World("Serial", launches.TREES[0], "float")
OPENMP = SERIAL._replace(space="OpenMP")
# These do not depend on the seed. Some must fail with `GCC ivdep`, and with Clang's `vectorize(enable)`.
SHOW_IVDEP = [
    Case(SERIAL, launches.BOX, launches.FOR, [bodies.sorted_pair]),
    Case(SERIAL, launches.BOX, launches.FOR, [], bodies.CARRIED),
    Case(SERIAL, launches.ROWS, launches.FOR, [], bodies.HISTOGRAM),
    Case(OPENMP, launches.ROWS, launches.FOR, [], bodies.OWN_HISTOGRAM),
    Case(SERIAL, launches.CELLS, launches.FOR, [bodies.rotated_axes]),
    Case(SERIAL, launches.CELLS, launches.FOR, [], bodies.CARRIED),
    Case(SERIAL, launches.CELLS, launches.REDUCE, [bodies.sorted_pair]),
    Case(SERIAL, launches.CELLS, launches.TRANSFORM, [bodies.sorted_pair]),
]
SHOW_REASSOCIATION = [
    Case(SERIAL, launches.CELLS, launches.REDUCE, [], bodies.RUNNING_SUM),
    Case(SERIAL._replace(number="double"), launches.ROWS, launches.FOR, [], bodies.RUNNING_SUM),
    Case(SERIAL, launches.RANGE, launches.REDUCE, [], bodies.RUNNING_SUM),
]
# Each fails in its own way if `transform` runs on an inactive cell.
SHOW_INACTIVE_CELLS = [
    Case(SERIAL, launches.CELLS, launches.TRANSFORM, [], bodies.VISITS),
    Case(SERIAL, launches.CELLS, launches.TRANSFORM, [bodies.division, bodies.gather, bodies.doubling]),
]
# GCC 12 mixes up the masks of conditional loads when it vectorises a loop whose body is several copies of a kernel.
SHOW_BATCHES = [
    Case(SERIAL, launches.RANGE, pattern, [bodies.conditional_load], batch=batch)
    for pattern in [launches.FOR, launches.SCAN]
    for batch in [3, 16]
]


def plan(seed: int) -> dict[str, list[Case]]:
    """The cases of each build. Each compiler gets every tree, and every launch both with and without an effect."""
    builds = {"gcc_planted": SHOW_IVDEP, "clang_planted": SHOW_REASSOCIATION}
    for compiler in ["gcc", "clang"]:
        random = Random(f"{seed} {compiler}")
        trees, numbers = Deck(random, launches.TREES[1:]), Deck(random, ["float", "double", "int"])
        # The sparse launches cost most, so they are dealt evenly.
        pack = sorted(launches.every_launch(), key=lambda launch: (launch[0].has_grid(), random.random()))
        shares = [pack[n :: len(PROCESSORS)] for n in range(len(PROCESSORS))]
        for n, processor in enumerate(PROCESSORS):
            is_native = processor == "native"
            serial = SERIAL if is_native else World("Serial", trees.deal(), numbers.deal())
            worlds = [serial, World("OpenMP", trees.deal(), numbers.deal())]
            fixed = [*SHOW_IVDEP, *SHOW_REASSOCIATION, *SHOW_INACTIVE_CELLS] if is_native else []
            builds[f"{compiler}_{processor}"] = fixed + generated_cases(random, worlds, shares[n], shares[n - 1])
            builds[f"{compiler}_{processor}"] += SHOW_BATCHES
    return builds
